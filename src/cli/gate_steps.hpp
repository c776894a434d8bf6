// `cuda-budget gate STEP ARGUMENT`, which only the CMake package runs.
#pragma once

#include "support/text.hpp"

namespace cuda_budget {

/// Runs one step, and returns the exit status.
///
///   rule ARGUMENTS        Prints what is wrong with a cuda_budget() call, or else its baseline.
///   configured STATE      Runs after configuring.
///   check-linked PLAN     Stands in for the launcher at a target's last command, if there is none.
///   check PLAN            Is the target's rule. With `check-and-stamp`, it is Ninja's.
///   accept PLAN           Rewrites the target's baselines.
///   finish PLANS          Is the last step of a build. PLANS is the folder of one configuration.
int run_gate_step(const Words& arguments);

}  // namespace cuda_budget
