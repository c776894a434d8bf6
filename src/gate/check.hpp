// The model of the gate.
//
// A target is judged by its last command: the host link, the archiver, or the compile that leaves
// an object library with nothing more to compile. If it breaks a limit, that command fails and its
// output is removed, so the build tool runs it again.
//
// Each target has one build rule, which judges what the last command misses: baselines, and a limit
// or a shared library that changed with no new link. Baselines wait for that rule so that a target
// which has outgrown its baseline can still be built and accepted. A rule would force an excluded
// target to be built, so the last step of the default build stands in for the rules of those.
//
// Whether a built file is current is for the build tool to say (project/build_tool.hpp). A verdict
// is current while the files on its receipt are unchanged (gate/receipt.hpp). Under Ninja the rule
// hands that list to the build tool. Under other tools it runs in every build and reads the list.
//
// Each check prints its own messages, and returns whether the build may go on.
#pragma once

#include "budget/judge.hpp"
#include "compiler/probe.hpp"
#include "gate/plan.hpp"
#include "stored/record.hpp"

namespace cuda_budget {

/// Checks the limits right after the target's last command. `link` is the record of that command,
/// if it is a host link. `probes` takes the place of the runner that the plan describes.
bool check_at_last_command(const Plan& plan, const Record* link = nullptr,
                           ProbeRunner* probes = nullptr);

/// Checks limits and baselines from the target's rule, unless it has passed as it is now.
bool check_by_rule(const Plan& plan, ProbeRunner* probes = nullptr);

/// Rewrites the target's baselines from its present figures, and then its report.
bool accept_baselines(const Plan& plan);

/// Checks the excluded targets that the build has made, and brings the summary up to date. `plans`
/// is the folder of one configuration.
bool finish_build(const Path& plans);

/// Returns the plan's rules and mode, with no baseline read yet.
Criteria criteria_of(const Plan& plan);
/// Reads the baselines of the plan's rules.
Baselines baselines_of(const Plan& plan, const std::vector<Rule>& rules);

}  // namespace cuda_budget
