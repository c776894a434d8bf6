#pragma once

#include "figures/kernels.hpp"
#include "figures/module_source.hpp"

namespace cuda_budget {

/// Measures a module. The caller names it.
Module analyse(const ModuleSource& source);
Module analyse(const ModuleSource& source, KnownNames& names);

}  // namespace cuda_budget
