// The checks that a CMake build runs. Each prints its own messages, and returns whether the build
// may go on.
#pragma once

#include "budget/judge.hpp"
#include "model/record.hpp"
#include "state/plan.hpp"

namespace cuda_budget {

/// Checks the limits right after the host link. Baselines are left to check_built_target(), so that
/// a target which has outgrown its baseline can still be built and accepted.
bool check_after_link(const Plan& plan, const Record& link);
/// Checks the target from the build's stamp rule, unless its link has just done all of that.
bool check_built_target(const Plan& plan);
/// Checks each target whose report is gone or old, though its stamp remains. `plans` is the folder
/// of one configuration.
bool check_stale_targets(const Path& plans);
/// Writes `index.html`. Failing to is only a warning.
void write_summary(const Path& plans);

/// Returns the plan's rules and mode, with no baseline read yet.
Criteria criteria_of(const Plan& plan);

}  // namespace cuda_budget
