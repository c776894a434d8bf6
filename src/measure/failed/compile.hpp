// A compile that left no object, worked out from its log and its PTX.
#pragma once

#include <optional>

#include "measure/collector.hpp"
#include "measure/context.hpp"

namespace cuda_budget {

/// Returns what the compile of `source` would have made, or nothing if the log shows no error over
/// a resource.
std::optional<ModuleCollector> measure_failed_compile(const Context& context,
                                                      const Invocation& compile, const Path& source,
                                                      const ToolchainLog& log);

/// Runs a compile that reaches nvcc through a wrapper again, after telling the user `notice`.
/// Returns what it would have made if it fails over a resource, and otherwise nothing.
std::optional<ModuleCollector> measure_wrapped_compile(const Context& context,
                                                       const Invocation& compile,
                                                       const std::string& notice);

}  // namespace cuda_budget
