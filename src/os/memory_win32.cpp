#include "os/memory.hpp"

#include <cstdlib>

namespace cuda_budget {

// The heap of Windows has no such setting, and its large pages need a privilege.
void keep_freed_memory() {}

char* allocate_buffer(std::size_t size) { return static_cast<char*>(std::malloc(size + 1)); }

}  // namespace cuda_budget
