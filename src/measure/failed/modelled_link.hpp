// A device link that left no image, worked out from its inputs.
#pragma once

#include <optional>

#include "measure/collector.hpp"
#include "measure/context.hpp"

namespace cuda_budget {

/// Returns nothing if the link failed over something other than a resource.
std::optional<ModuleCollector> measure_failed_link(const Context& context, const Invocation& link,
                                                   const ToolchainLog& log);

/// Returns what nvlink would make of the inputs, for where there is no nvlink to ask.
ModuleCollector model_device_link(const Build& build, const Invocation& link);

}  // namespace cuda_budget
