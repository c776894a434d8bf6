// Says of every byte of an unpacked image what it is for, and which function or variable owns it.
#pragma once

#include <string_view>
#include <vector>

#include "model/device_size.hpp"

namespace cuda_budget {

constexpr Index no_owner = ~Index{0};

struct ByteOwner {
  std::string_view mangled;
  OwnerKind kind = OwnerKind::function;
  std::string_view body;  ///< A function's code, or a variable's initial value.
};

struct Span {
  Size size = 0;
  ByteKind kind = ByteKind::headers;
  Index owner = no_owner;
  bool line_info = false;  ///< It is there only because of `-lineinfo` or `-G`.
};

/// The views point into the image.
struct ImageMap {
  std::vector<ByteOwner> owners;
  std::vector<Span> spans;      ///< They lie back to back, and cover the image exactly.
  bool has_debug_info = false;  ///< It describes variables, as only `-G` makes it.
  Toolkit toolkit;
  bool from_nvlink = false;
};

/// A function owns all that exists only because of it: its code, argument bank, attributes,
/// relocations, names, section headers and part of the line tables.
ImageMap map_cubin(std::string_view cubin);
/// `line_end` is NUL for the copy of the PTX that a cubin with line tables holds.
ImageMap map_ptx(std::string_view text, char line_end = '\n');

}  // namespace cuda_budget
