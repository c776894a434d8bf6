// Fewer page faults, which would take a tenth or more of the time on large inputs.
#pragma once

#include <cstddef>

namespace cuda_budget {

/// Tells the allocator to keep what is freed. Reading thousands of cubins would otherwise hand the
/// same pages back and forth.
void keep_freed_memory();

/// Returns untouched memory, in huge pages if it is large, or null. Free it with `std::free`.
char* allocate_buffer(std::size_t size);

}  // namespace cuda_budget
