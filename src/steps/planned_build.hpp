// Measures a target from its plan.
#pragma once

#include "measure/measure.hpp"
#include "probe/runner.hpp"
#include "state/plan.hpp"

namespace cuda_budget {

/// Returns what the plan and the records of links tell of the build.
Build build_of(const Plan& plan);
/// Adds the commands that the build folder's own files hold. With Ninja, this runs `ninja -t
/// compdb`.
void add_generated_commands(Build& build);

/// Measures a target that has just been built. If a record turns out to be missing, the target is
/// measured again with the build folder's commands, and the record is written anew.
Measured measure_planned(const Plan& plan, Build build, ProbeRunner& probes);

ProbeSettings probe_settings_of(const Plan& plan);

}  // namespace cuda_budget
