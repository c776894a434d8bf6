// Measures the files that a build has made.
#pragma once

#include <vector>

#include "measure/collector.hpp"
#include "measure/context.hpp"

namespace cuda_budget {

/// Measures files that stand alone, or the objects of a library. Relocatable code counts as the
/// input of the device link that the files hold, and as an `unlinked` module if they hold none.
ModuleCollector measure_files(const Context& context, const std::vector<Path>& files);

/// Measures an executable or shared library, with the names that its link's inputs give. If that
/// link is not known, the names come from the project's objects whose code is in the file, or from
/// `objects` if those are given.
ModuleCollector measure_linked_file(const Context& context, const Path& file,
                                    const std::vector<Path>* objects = nullptr);

}  // namespace cuda_budget
