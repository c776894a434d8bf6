// Code scanners and reviewers know a file by its path in the repository.
#pragma once

#include <functional>

#include "render/sections.hpp"

namespace cuda_budget {

struct Repository {
  /// Turns a stored location into one that is relative to the repository, or absolute if the file
  /// lies outside it.
  std::function<Location(const Location&)> locate = [](const Location& stored) { return stored; };
  /// Returns the number of characters in the line at a stored location, or 0 if that is not known.
  std::function<Size(const Location&)> line_width = [](const Location& /*stored*/) {
    return Size{0};
  };
};

/// Returns the sections with every location as the repository has it.
Sections relocated(Sections sections, const Repository& repository);

}  // namespace cuda_budget
