// Device links that have not happened, or have failed, run again as probes.
#pragma once

#include <vector>

#include "measure/collector.hpp"
#include "measure/context.hpp"

namespace cuda_budget {

/// Runs the link and measures what comes of it. Without a linker the link is modelled, and a
/// warning says so.
ModuleCollector run_device_link(const Context& context, const Invocation& link);

/// Measures the files as the inputs of one device link.
ModuleCollector measure_as_link(const Context& context, const std::vector<Path>& files);

}  // namespace cuda_budget
