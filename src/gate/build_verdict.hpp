// The verdict on a whole build folder, by the budgets that its project has set. Nothing is written.
#pragma once

#include "gate/plan.hpp"
#include "measure/measure.hpp"
#include "model/report.hpp"
#include "probe/search.hpp"

namespace cuda_budget {

/// Judges each target by its own plan, or by the toolchain's limits alone if it has none, and
/// returns one report. Where the build's own report still holds, that is the target's verdict. A
/// target for which the build has work left does not pass: it fails if the last build was meant to
/// make it, and warns otherwise. `trust` is that in the folder, by which its build tool is asked.
Report verdict_of_build(const Build& build, FolderTargets request, const std::vector<Plan>& plans,
                        Trust trust, ProbeRunner& probes, const MeasureOptions& options,
                        const Search& search = {});

}  // namespace cuda_budget
