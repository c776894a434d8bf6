// ptxas's performance warnings about a kernel, located and explained.
#pragma once

#include <vector>

#include "explain/kernel_notes.hpp"

namespace cuda_budget {

std::vector<Note> warning_notes(const KernelCase& subject);

}  // namespace cuda_budget
