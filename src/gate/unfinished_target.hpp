// Keeps a target's last pass from standing for sources that the build has not got to.
#pragma once

#include "gate/plan.hpp"
#include "model/report.hpp"
#include "project/pending_work.hpp"

namespace cuda_budget {

/// Makes the report fail if the default build has work left for the target or for its libraries. It
/// only warns for a target or configuration that the last build was not meant to make.
void note_pending_work(Report& report, const Plan& plan, PendingWork& pending);

}  // namespace cuda_budget
