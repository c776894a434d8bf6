// Measures what `-G` costs, by compiling again without it.
#pragma once

#include <optional>

#include "compiler/probe.hpp"
#include "size/recompression.hpp"

namespace cuda_budget {

/// Returns nothing if no unit has `-G`, or if the commands are not known or did not finish. Where
/// time runs out on some whole programs, those that finished are a sample for the rest.
std::optional<SizeTrial> try_without_debug(const SizeLedger& ledger, ProbeRunner& probes);

}  // namespace cuda_budget
