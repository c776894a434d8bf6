// The table of kernels that `report` and `why` show.
#pragma once

#include <vector>

#include "render/sections.hpp"

namespace cuda_budget {

struct PlacedKernel {
  const Kernel* kernel;
  const Module* module;
};
std::vector<PlacedKernel> all_kernels(const Report& report);

/// What shares a row, once there are many more kernels than the view has rows.
enum class Folding : std::uint8_t { architectures, templates };

/// The heaviest come first. A row of several kernels gives the range of each figure.
Section kernels_section(const std::vector<PlacedKernel>& kernels, const View& view,
                        Folding folding);

/// Returns the resources that have a column in the table of kernels, or in that of modules.
std::vector<ResourceInfo> columns_of(bool kernels);

/// Lists up to three of the words, as many as fit in `width`, and counts the rest.
std::string list_within(const Words& words, std::size_t width);

}  // namespace cuda_budget
