// ptxas's performance warnings, and launches that cannot work, are warnings where no rule limits
// them.
#pragma once

#include <vector>

#include "budget/rule.hpp"
#include "model/violation.hpp"

namespace cuda_budget {

/// Whether a rule sets a limit on `resource` for this kernel.
bool is_limited(Resource resource, const std::vector<Rule>& rules, const Module& module,
                const Kernel& kernel);

/// Whether the kernel is one of several that a warning could be about.
bool has_doubtful_warning(const Kernel& kernel);

Objections unbudgeted_perf_warnings(const std::vector<Module>& modules,
                                    const std::vector<Rule>& rules);

/// A launch that fails only on some GPUs is a warning even under a rule. A block that is too large
/// is not told of twice, if it is among the `known` violations of `THREADS`.
std::vector<Violation> launch_notices(const std::vector<Module>& modules,
                                      const std::vector<Rule>& rules,
                                      const std::vector<Violation>& known);

}  // namespace cuda_budget
