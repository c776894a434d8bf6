// Where a kernel's figure comes from, and what follows from it.
#pragma once

#include <string>
#include <vector>

#include "explain/kernel_notes.hpp"

namespace cuda_budget {

/// Returns the share's line, or else its source.
std::optional<Location> place_of(const Share& share);
/// Returns the kernel's arguments, largest first.
std::vector<Share> arguments_of(const Kernel& kernel);

/// The table has no rows where there is nothing to break down.
Table kernel_table(const Kernel& kernel, Resource resource, std::size_t most);

/// "largest block 768 threads (registers)".
std::string describe_block(const Kernel& kernel);
/// "occupancy 25% with blocks of 256", and the way to the next step.
std::string describe_occupancy(const Occupancy& occupancy);
/// The same for a violation of `OCCUPANCY`, with the least change that meets the budget.
std::string describe_least_change(const KernelCase& subject);

}  // namespace cuda_budget
