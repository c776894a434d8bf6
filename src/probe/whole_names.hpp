// The C++ library refuses to demangle very long names, which templates reach. Globs and readers
// need the whole name all the same, so binutils' c++filt is asked for those.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/probe.hpp"
#include "model/module.hpp"

namespace cuda_budget {

/// Returns the name in full of each of these kernels that has only an outline, by its mangled name.
/// One that c++filt does not demangle is left out.
std::map<std::string, std::string> whole_names_of(const std::vector<const Kernel*>& kernels,
                                                  ProbeRunner& probes);

/// Gives a `whole_name` to each kernel whose name is only an outline. Returns how many still lack
/// one.
Size spell_out_long_names(std::vector<Module>& modules, ProbeRunner& probes);

}  // namespace cuda_budget
