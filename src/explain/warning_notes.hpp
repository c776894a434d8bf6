// ptxas's performance warnings about a kernel, located and explained.
#pragma once

#include <vector>

#include "explain/kernel_notes.hpp"

namespace cuda_budget {

std::vector<Note> warning_notes(const KernelCase& subject);

/// Whether ptxas warned of the kernel, and only that it ignored its launch bound.
bool has_only_an_ignored_bound(const Kernel& kernel);

}  // namespace cuda_budget
