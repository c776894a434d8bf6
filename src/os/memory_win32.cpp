#include "os/memory.hpp"

#include <cstdlib>

namespace cuda_budget {

// The heap of Windows has no such setting, and its large pages need a privilege.
void keep_freed_memory() {}

}  // namespace cuda_budget
