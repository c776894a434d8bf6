// The step behind a `<target>_budget_accept` target.
#pragma once

#include "gate/plan.hpp"

namespace cuda_budget {

/// Rewrites the target's baselines from its present figures, and then its report. It returns
/// whether the baselines could be written.
bool accept_baselines(const Plan& plan);

}  // namespace cuda_budget
