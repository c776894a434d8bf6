// Chooses the launch bounds, caps and flags that follow from a kernel's budget, and tries them.
#pragma once

#include "probe/fixes/fix_trials.hpp"

namespace cuda_budget {

void try_bounds_and_flags(FixTrials& trials);

/// Returns the attribute that holds the kernel to the registers that its budget allows, if one can.
std::optional<Remedy> register_cap_for(FixTrials& trials);

}  // namespace cuda_budget
