// Two checks of kernels that the verdict depends on, and that need more than the measured figures.
#pragma once

#include <vector>

#include "budget/judge.hpp"
#include "compiler/probe.hpp"

namespace cuda_budget {

/// Finds out which kernels lost a `setmaxnreg`, where neither ptxas nor the binary tells. This runs
/// the front end again, so it does nothing unless a rule limits those kernels' warnings.
void name_warned_kernels(Measured& measured, const std::vector<Rule>& rules, ProbeRunner& probes);

/// Works out how many warpgroups take each `setmaxnreg`, where their sum may pass the block's
/// registers. That runs nvdisasm, and is seldom needed.
void count_warp_roles(Measured& measured, const std::vector<Rule>& rules, ProbeRunner& probes);

/// Returns the kernel's line if that is known, or if reading its source file as written shows it.
/// Otherwise it returns the file.
std::optional<Location> line_without_probes(const Measured& measured, const Kernel& kernel);

}  // namespace cuda_budget
