// Two checks of kernels that the verdict depends on, and that need more than the measured figures.
#pragma once

#include <vector>

#include "budget/judge.hpp"
#include "compiler/probe.hpp"

namespace cuda_budget {

/// Finds out which kernels lost a `setmaxnreg`, where neither ptxas nor the binary tells. This runs
/// the front end again, so it does nothing unless a rule limits those kernels' warnings.
void name_warned_kernels(Measured& measured, const std::vector<Rule>& rules, ProbeRunner& probes);

/// Returns a warning for each kernel that launches only after an opt-in, if no host code of the
/// target could be making one. It runs no tool.
std::vector<Note> missing_opt_ins(const Measured& measured, const Judgement& judgement);

/// Returns the kernel's line if that is known, or if reading its source file as written shows it.
/// Otherwise it returns the file.
std::optional<Location> line_without_probes(const Measured& measured, const Kernel& kernel);

}  // namespace cuda_budget
