// A change to a source file as it lies on the disk.
#pragma once

#include <cstddef>
#include <string>

#include "os/path.hpp"

namespace cuda_budget {

/// Replaces the bytes of `file` from `begin` up to `end`.
struct Edit {
  Path file;  ///< It is absolute.
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string text;
  bool operator==(const Edit&) const = default;
};

}  // namespace cuda_budget
