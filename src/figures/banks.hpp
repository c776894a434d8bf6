#pragma once

#include "figures/program.hpp"

namespace cuda_budget {

/// The `__constant__` bank: read from the result, or modelled and held against the linker's total.
Bank constant_bank(const Program& program);
/// Static `__device__` data, with and without initialisers.
Bank global_bank(const Program& program);

}  // namespace cuda_budget
