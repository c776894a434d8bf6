// Which warpgroups take which `setmaxnreg`, and which code runs with each count of registers.
#pragma once

#include <optional>
#include <vector>

#include "lines/control_flow.hpp"

namespace cuda_budget {

/// Returns, for each instruction, the most registers that a `setmaxnreg` before it has set. It is 0
/// where none has.
std::vector<Size> role_of_each_instruction(const ControlFlow& flow);

/// Returns the count that a warpgroup of a one-dimensional block asks for. This follows the
/// branches on the thread's index, and gives nothing unless they lead to exactly one count.
std::optional<Size> role_of_warpgroup(const ControlFlow& flow, Size warpgroup);

}  // namespace cuda_budget
