#pragma once

#include <vector>

#include "figures/program.hpp"

namespace cuda_budget {

/// Lists of shares are cut to this, so that a report does not grow with kernels times callees.
constexpr std::size_t most_shares = 32;

/// Each kernel's figures, and the functions and variables that they come from. Sorted by name.
std::vector<Kernel> analyse_kernels(const Program& program);

}  // namespace cuda_budget
