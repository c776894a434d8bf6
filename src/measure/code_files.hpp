// The files that hold the code of a request. Later stages look into them for one kernel's
// instructions, and for what the host code calls.
#pragma once

#include <vector>

#include "measure/measure.hpp"

namespace cuda_budget {

/// A linked target gives the inputs of its link, because its own file also holds the CUDA runtime.
std::vector<Path> code_files_of(const Build& build, const MeasureRequest& request);

}  // namespace cuda_budget
