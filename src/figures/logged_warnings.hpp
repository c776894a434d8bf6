// Gives the performance warnings of one run of ptxas to the functions that they are about.
#pragma once

#include "model/toolchain_log.hpp"

namespace cuda_budget {

/// `image` is what the run made or refused. `ptx` is what it was given, and may be null.
void apply_warnings(Image& image, const PtxasRun& run, const Image* ptx);

/// Returns the PTX among `images` that is for the same architecture as `cubin`, or null.
const Image* ptx_of(const std::vector<Image>& images, const Image& cubin);

/// Whether the function, or one that it calls, has a `setmaxnreg` in this PTX.
bool reaches_setmaxnreg(const Image& ptx, const Function& function);

}  // namespace cuda_budget
