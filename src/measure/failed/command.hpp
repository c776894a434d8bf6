// Measures what a failed command would have made.
#pragma once

#include <optional>

#include "measure/collector.hpp"
#include "measure/context.hpp"

namespace cuda_budget {

/// Returns nothing if the failure has nothing to do with resources.
std::optional<ModuleCollector> measure_failure(const Context& context, const Invocation& command,
                                               const ToolchainLog& log, const Exit& exit);

/// Whether the command links, and died in the way that nvlink does on some overflows.
bool linker_crashed(const Invocation& command, const ToolchainLog& log, const Exit& exit);

}  // namespace cuda_budget
