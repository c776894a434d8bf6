// Preprocessed C++ as tokens, each with the file and line that the line markers give it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/location.hpp"

namespace cuda_budget {

struct SourceFile {
  std::string path;
  bool in_toolkit = false;
  /// Set for the toolkit's headers: where the project's code enters them, and through which.
  std::optional<Location> included_at;
  std::optional<std::string> included_header;
};

struct SourceToken {
  std::string_view text;
  std::uint32_t file = 0;
  std::uint32_t line = 0;
  std::size_t partner = 0;  ///< for an opening bracket, its closing one; else the token itself
};

struct TokenisedSource {
  std::vector<SourceFile> files;
  std::vector<SourceToken> tokens;
};

/// The tokens point into `text`.
TokenisedSource tokenise(std::string_view text);

}  // namespace cuda_budget
