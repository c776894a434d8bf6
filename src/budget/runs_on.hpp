// Holds a target against `RUNS_ON`: every kernel must be able to launch on each GPU that is named.
#pragma once

#include <vector>

#include "budget/rule.hpp"
#include "model/violation.hpp"

namespace cuda_budget {

/// Gives one violation for each GPU that lacks code for some kernel. For each kernel, the last rule
/// with `RUNS_ON` that covers it applies. Where no such rule covers the kernels that a device link
/// dropped, they get a warning at `at`.
Objections judge_runs_on(const std::vector<Module>& modules, const std::vector<Rule>& rules,
                         const std::optional<Location>& at);

/// Returns the GPUs of `RUNS_ON` on which the driver must compile some kernel from its PTX.
std::vector<Arch> gpus_that_compile(const std::vector<Module>& modules,
                                    const std::vector<Rule>& rules);

}  // namespace cuda_budget
