// Chooses the rows of a table of kernels, and which kernels fold into each.
#pragma once

#include "render/kernel_table.hpp"

namespace cuda_budget {

struct KernelRow {
  std::string family;
  std::vector<PlacedKernel> kernels;
  std::size_t names = 0;                       ///< How many differ among those.
  std::optional<std::string> whole_name = {};  ///< That of its first kernel.
};

/// Returns the first rows, in the order of their heaviest kernels.
std::vector<KernelRow> kernel_rows(const std::vector<PlacedKernel>& kernels, const View& view,
                                   Folding folding);

}  // namespace cuda_budget
