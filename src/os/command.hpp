// A command line, and how it is read from text.
#pragma once

#include <string_view>

#include "os/files.hpp"
#include "support/text.hpp"

namespace cuda_budget {

struct Command {
  Path folder;  ///< The command runs in this folder, or in ours if it is empty.
  Words words;
};

/// Splits a line as the system's shell would, with quotes and backslashes but no expansion.
Words shell_words(std::string_view line);
/// Quotes a word so that shell_words() gives it back.
std::string shell_word(std::string_view word);

}  // namespace cuda_budget
