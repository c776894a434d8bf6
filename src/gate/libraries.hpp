// Static and object libraries have no host link, so the launcher checks them at their last command.
#pragma once

#include <functional>

#include "gate/after_command.hpp"

namespace cuda_budget {

/// Returns the plan of the library that this command works on: as its archiver, or as the compile
/// of one of an object library's objects. There is none for any other command.
std::optional<Plan> plan_of_library(const Wiring& wiring, const Invocation& command);

/// Has `run_command` run the command, and checks the library if that made it whole. A check that
/// fails ends as a failed command would, with no output.
Exit run_for_library(const Plan& plan, const Invocation& command,
                     const std::function<Exit()>& run_command);

}  // namespace cuda_budget
