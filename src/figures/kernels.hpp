#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "figures/program.hpp"
#include "names/names.hpp"

namespace cuda_budget {

/// Lists of shares are cut to this, so that a report does not grow with kernels times callees.
constexpr std::size_t most_shares = 32;

/// Readable names by their mangled ones. A file holds the same kernels for each architecture, and
/// demangling is most of their cost.
using KnownNames = std::unordered_map<std::string, ReadableName>;

/// Each kernel's figures, and the functions and variables that they come from. Sorted by name.
std::vector<Kernel> analyse_kernels(const Program& program, KnownNames& names);

}  // namespace cuda_budget
