#pragma once

#include "figures/module_source.hpp"

namespace cuda_budget {

/// Measures a module. The caller names it.
Module analyse(const ModuleSource& source);

}  // namespace cuda_budget
