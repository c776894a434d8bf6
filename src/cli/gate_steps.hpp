// `cuda-budget gate STEP ARGUMENT`, which only the CMake package runs.
#pragma once

#include "support/text.hpp"

namespace cuda_budget {

/// Runs one step, and returns the exit status.
///
///   rule ARGUMENTS     Prints what is wrong with a cuda_budget() call, or else its baseline.
///   configured STATE   Runs after configuring.
///   check PLAN         Checks a target that has been built.
///   accept PLAN        Rewrites its baselines.
///   summary PLANS      Writes the summary. PLANS is the folder of one configuration.
///   refresh PLANS      Checks what is stale, and then writes the summary.
int run_gate_step(const Words& arguments);

}  // namespace cuda_budget
