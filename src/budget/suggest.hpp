// Rules that a target meets today, as a start for its budgets.
#pragma once

#include <vector>

#include "measure/measured.hpp"

namespace cuda_budget {

/// Returns the arguments of cuda_budget() calls that the figures pass, with about a tenth to spare.
/// A few kernels that are far heavier than the rest get calls of their own. A resource is limited
/// only on architectures where it was measured.
std::vector<Words> suggested_calls(const Measured& measured);

/// Returns the call as a line of CMake.
std::string call_text(const std::string& target, const Words& arguments);

}  // namespace cuda_budget
