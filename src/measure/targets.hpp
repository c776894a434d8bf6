// Measures a target from the last thing that the build made of it.
#pragma once

#include <vector>

#include "measure/collector.hpp"
#include "measure/context.hpp"
#include "measure/measure.hpp"

namespace cuda_budget {

/// Measures a target that is known to be up to date, with the project's shared libraries that it
/// links.
ModuleCollector measure_built_target(const Context& context, const BuildTarget& target,
                                     Coverage coverage);

struct TargetModules {
  const BuildTarget* target;
  ModuleCollector collector;
  bool in_a_link = false;  ///< It is a library that also counts in a link that takes it.
};

/// Measures the wanted targets, and leaves out those with no device code and no budget.
/// Where the build stopped early, the step that it did not finish is run again as a probe.
std::vector<TargetModules> measure_folder_targets(const Context& context,
                                                  const FolderTargets& request);

}  // namespace cuda_budget
