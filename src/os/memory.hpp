// Fewer page faults, which would take a tenth or more of the time on large inputs.
#pragma once

#include <cstddef>

namespace cuda_budget {

/// Tells the allocator to keep what is freed. Reading thousands of cubins would otherwise hand the
/// same pages back and forth.
void keep_freed_memory();

}  // namespace cuda_budget
