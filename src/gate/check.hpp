// The checks that a CMake build runs. Each prints its own messages, and returns whether the build
// may go on.
#pragma once

#include "budget/judge.hpp"
#include "gate/plan.hpp"
#include "stored/record.hpp"

namespace cuda_budget {

/// Checks the limits right after the command that makes the target whole: a host link, whose record
/// is `link`, an archiver, or the last compile of an object library. Baselines are left to
/// check_built_target(), so that a target which has outgrown its baseline can be built and
/// accepted.
bool check_as_it_is_made(const Plan& plan, const Record* link = nullptr);

/// Checks the target from a rule that depends on it, unless nothing has changed since it passed.
bool check_built_target(const Plan& plan);

/// Does that for each of the targets, and writes their stamp if all pass.
bool check_and_stamp(const StampPaths& stamp, const std::vector<Plan>& plans);
/// For a rule that runs in every build. It leaves a stamp that holds, since a new one would have
/// the summary written again.
bool check_unless_stamped(const Plan& plan);

/// Checks a target that the build may or may not have made, and passes if it has not.
bool check_if_built(const Plan& plan);

/// Checks each target whose report is gone or old, though its stamp remains. `plans` is the folder
/// of one configuration.
bool check_stale_targets(const Path& plans);
/// Writes `index.html`. Failing to is only a warning.
void write_summary(const Path& plans);

/// Returns the plan's rules and mode, with no baseline read yet.
Criteria criteria_of(const Plan& plan);
/// Reads the baselines of the plan's rules.
Baselines baselines_of(const Plan& plan, const std::vector<Rule>& rules);

}  // namespace cuda_budget
