// The project's shared libraries count for each target that loads them.
#pragma once

#include "measure/collector.hpp"
#include "measure/context.hpp"

namespace cuda_budget {

/// Measures those that `file` links, directly or through each other. Each module's part starts with
/// its library's name. A library that the project does not build is another's, and is only traced.
ModuleCollector measure_shared_libraries(const Context& context, const Path& file);

}  // namespace cuda_budget
