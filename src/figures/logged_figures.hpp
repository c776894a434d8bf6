// The figures that only ptxas's log has, joined to the images that they are about.
#pragma once

#include <vector>

#include "model/toolchain_log.hpp"

namespace cuda_budget {

/// Gives the functions of `images` the spills that ptxas reported for them. Where no line of the
/// log can be tied to a function, it keeps what its machine code showed.
void apply_spills(std::vector<Image>& images, const ToolchainLog& log);
/// Gives the PTX that ptxas rejected the figures that it printed before it gave up.
void apply_figures(Image& ptx, const PtxasRun& run);

}  // namespace cuda_budget
