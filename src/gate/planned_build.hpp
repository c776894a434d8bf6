// Measures a target from its plan.
#pragma once

#include "compiler/runner.hpp"
#include "gate/plan.hpp"
#include "gate/receipt.hpp"
#include "measure/measure.hpp"

namespace cuda_budget {

/// Returns what the plan and the records of links tell of the build. It is for the steps of a
/// running build, whose commands the user has chosen to run.
Build build_of(const Plan& plan);
/// Adds the commands that the build folder's own files hold. With Ninja, this runs `ninja -t
/// compdb`.
void add_generated_commands(Build& build);

struct PlannedFigures {
  Measured measured;
  Basis basis;
};

/// Measures a target whose last command has just ended. `link` is that command, if it is a host
/// link.
PlannedFigures figures_after_link(const Plan& plan, const Record* link, ProbeRunner& probes);

/// Measures a target at some time after it was built. If a `POST_BUILD` step has since moved the
/// output or changed its device code, the figures are those that were stored at the link.
PlannedFigures figures_of_built(const Plan& plan, ProbeRunner& probes);

ProbeSettings probe_settings_of(const Plan& plan);

}  // namespace cuda_budget
