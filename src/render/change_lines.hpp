// The lines in which a passing build says what an edit has done to its kernels.
#pragma once

#include <string>

#include "model/report.hpp"

namespace cuda_budget {

/// There is a line for the kernels that got worse and one for those that got better, if any did.
std::string change_lines(const Report& report);

}  // namespace cuda_budget
