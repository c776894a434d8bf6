// What is on a kernel's stack, or why the stack has no bound.
#pragma once

#include <vector>

#include "explain/kernel_notes.hpp"

namespace cuda_budget {

std::vector<Note> stack_notes(const KernelCase& subject);

}  // namespace cuda_budget
