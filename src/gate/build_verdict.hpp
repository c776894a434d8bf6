// The verdict on a whole build folder, by the budgets that its project has set. Nothing is written.
#pragma once

#include "gate/plan.hpp"
#include "measure/measure.hpp"
#include "model/report.hpp"
#include "project/pending_work.hpp"

namespace cuda_budget {

/// Judges each target by its own plan, or by the toolchain's limits alone if it has none, and
/// returns one report. Where the build's own report still holds, that is the target's verdict. A
/// target whose files are older than its sources does not pass.
Report verdict_of_build(const Build& build, FolderTargets request, const std::vector<Plan>& plans,
                        PendingWork& pending, ProbeRunner& probes, const MeasureOptions& options);

}  // namespace cuda_budget
