// The modules of relocatable code: after its device link, or while it still waits for one.
#pragma once

#include "measure/collector.hpp"
#include "measure/context.hpp"
#include "measure/loader.hpp"

namespace cuda_budget {

/// Measures the result of a device link, with the names that its inputs give. `link` is its
/// command, where that is known.
ModuleCollector measure_linked(Unit result, const LinkUnits& inputs, const ToolchainLog& log,
                               const std::optional<Invocation>& link);

/// Measures what the units would bring to any link, as one module of `kind` for each architecture.
ModuleCollector measure_unlinked(const LinkUnits& inputs, ModuleKind kind);

/// Measures what `link` has made: one object, or one cubin for each architecture.
ModuleCollector measure_device_link(const Context& context, const Invocation& link,
                                    const std::vector<Path>& outputs, const ToolchainLog& log);

}  // namespace cuda_budget
