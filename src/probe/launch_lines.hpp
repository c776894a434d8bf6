// Finds the source lines of launches.
//
// An object with debug information has them, and addr2line reads it. For a failure, any other is
// compiled again with line tables for its host code, which leave that code as it is. A build that
// passes compiles nothing, so there a launch gets a line only if its source leaves no doubt.
#pragma once

#include <vector>

#include "compiler/probe.hpp"
#include "measure/measured.hpp"
#include "probe/causes.hpp"
#include "probe/evidence.hpp"

namespace cuda_budget {

/// Gives each violation of `LAUNCH_ERRORS` a row for each of its launches.
void find_launch_rows(const std::vector<Cause>& causes, const Measured& measured, bool may_compile,
                      ProbeRunner& probes, Evidence& evidence);

/// Whether the violation is about this launch of its kernel.
bool is_about(const Violation& violation, const Launch& launch);

}  // namespace cuda_budget
