// Measures the files that a build has made.
#pragma once

#include <vector>

#include "measure/context.hpp"
#include "measure/measurement.hpp"

namespace cuda_budget {

/// Measures files that stand alone, or the objects of a library. Relocatable code counts as the
/// input of the device link that the files hold, and as an `unlinked` module if they hold none.
Measurement measure_files(const Context& context, const std::vector<Path>& files);

/// Measures an executable or shared library, with the names that its link's inputs give.
Measurement measure_binary(const Context& context, const Build::Link& link);

/// Measures the project's shared libraries that the link takes, directly or through each other.
/// Each module's part starts with its library's name.
Measurement measure_shared_libraries(const Context& context, const Build::Link& link);

}  // namespace cuda_budget
