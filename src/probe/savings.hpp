// Looks for savings when the size of the device code is what is wrong.
#pragma once

#include <vector>

#include "budget/judge.hpp"
#include "compiler/probe.hpp"

namespace cuda_budget {

/// Returns none unless `FATBIN` is violated or a host link ran out of reach. A build that only
/// warns gets the quick trials, and compiles nothing.
std::vector<Saving> investigate_size(const Measured& measured, const Judgement& judgement,
                                     ProbeRunner& probes);

}  // namespace cuda_budget
