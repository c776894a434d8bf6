// The toolchain's own errors and warnings, as violations.
#pragma once

#include <vector>

#include "measure/collector.hpp"

namespace cuda_budget {

/// Returns what ptxas or nvlink refused in this module, or would have if it had come so far.
std::vector<Violation> refusals_of(const CollectedModule& measured);

}  // namespace cuda_budget
