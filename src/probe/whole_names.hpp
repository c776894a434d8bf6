// The C++ library refuses to demangle very long names, which templates reach. Globs and readers
// need the whole name all the same, so binutils' c++filt is asked for those.
#pragma once

#include <vector>

#include "compiler/probe.hpp"
#include "model/module.hpp"

namespace cuda_budget {

/// Gives a `whole_name` to each kernel whose name is only an outline. Returns how many still lack
/// one.
Size spell_out_long_names(std::vector<Module>& modules, ProbeRunner& probes);

}  // namespace cuda_budget
