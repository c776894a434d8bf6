// C++ as tokens, each with its line. In preprocessed text, the line markers give the file and line.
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
  std::vector<SourceToken> tokens;       ///< Comments and directives have none.
  std::vector<std::string_view> macros;  ///< The text of each `#define`, from its name on.
};

/// The tokens point into `text`.
TokenisedSource tokenise(std::string_view text);

struct IncludedFile {
  std::string path;        ///< It is spelled as the preprocessor found it.
  bool is_system = false;  ///< It is a system header, or the toolkit's.
};

/// Returns each file that went into a preprocessed text, starting with the source.
std::vector<IncludedFile> included_files(std::string_view preprocessed);

}  // namespace cuda_budget
