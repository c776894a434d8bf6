// ptxas's performance warnings are told even where no rule limits them, as warnings.
#pragma once

#include <vector>

#include "budget/rule.hpp"
#include "model/violation.hpp"

namespace cuda_budget {

/// Whether a rule sets PERF_WARNINGS for this kernel.
bool limits_warnings(const std::vector<Rule>& rules, const Module& module, const Kernel& kernel);

/// Whether the kernel is one of several that a warning could be about.
bool has_doubtful_warning(const Kernel& kernel);

Objections unbudgeted_perf_warnings(const std::vector<Module>& modules,
                                    const std::vector<Rule>& rules);

}  // namespace cuda_budget
