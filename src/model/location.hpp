// Places in the user's files. stored/spelling.hpp turns them into text and back.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>

#include "os/files.hpp"

namespace cuda_budget {

/// A file, or one line of it.
struct Location {
  /// The path is absolute, or relative to the source tree, or only a name if no more is known.
  std::string file;
  std::optional<std::uint64_t> line = std::nullopt;
  bool generated = false;  ///< If this is set, `file` is relative to the build folder.

  [[nodiscard]] bool is_absolute() const { return is_absolute_anywhere(file); }
  bool operator==(const Location&) const = default;
  std::strong_ordering operator<=>(const Location& other) const {
    return std::tie(other.generated, file, line) <=> std::tie(generated, other.file, other.line);
  }
};

/// The folders that stored locations are relative to, so that they read the same on every machine.
struct Roots {
  Path source;
  Path build;
  std::vector<Path> vendored = {};  ///< The user has named these folders as other people's code.

  /// Makes an absolute location relative to the nearer root that holds it, if either does.
  [[nodiscard]] Location stored(const Location& location) const;
  [[nodiscard]] Location stored(const Path& file) const { return stored(Location{file.string()}); }
  /// Returns the file that a stored location names.
  [[nodiscard]] Path absolute(const Location& location) const {
    if (location.is_absolute()) return location.file;
    return (location.generated ? build : source) / location.file;
  }
};

}  // namespace cuda_budget
