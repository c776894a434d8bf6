// Reads spills from machine code, for when there is no log of ptxas.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "model/image.hpp"

namespace cuda_budget {

/// A function's section, with what the cubin says about the code in it.
struct MarkedCode {
  struct Range {
    Size offset = 0;
    Size size = 0;
  };
  std::string_view bytes;
  std::vector<std::uint32_t> marks;  ///< The offset of each instruction that is marked as a spill.
  std::vector<Range> embedded;       ///< Where each of the function's embedded callees lies.
};

/// Sets the spills of the function and of its embedded callees, as far as the code shows them.
/// `image` must have its architecture and toolkit, and `function` its frame and stack.
void read_spills(const Image& image, const MarkedCode& code, Function& function);

}  // namespace cuda_budget
