// Measures what a failed command would have made.
#pragma once

#include "measure/collector.hpp"
#include "measure/context.hpp"

namespace cuda_budget {

/// The result has modules only if the command failed over a resource. If it did not, a warning has
/// the toolchain's own words.
ModuleCollector measure_failure(const Context& context, const Invocation& command,
                                const ToolchainLog& log, const Exit& exit);

}  // namespace cuda_budget
