// Measures a target from the last thing that the build made of it.
#pragma once

#include <vector>

#include "measure/context.hpp"
#include "measure/measurement.hpp"

namespace cuda_budget {

/// Measures a target that is known to be up to date, with the project's shared libraries that it
/// links.
Measurement measure_built_target(const Context& context, const BuildTarget& target);

struct TargetMeasurement {
  const BuildTarget* target;
  Measurement measurement;
};

/// Measures the `wanted` targets, or all if none is named, and leaves out those with no device
/// code. Where the build stopped early, the step that it did not finish is run again as a probe.
std::vector<TargetMeasurement> measure_folder_targets(const Context& context,
                                                      const std::vector<BuildTarget>& targets,
                                                      const Words& wanted);

}  // namespace cuda_budget
