#include "os/memory.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <cstdlib>

namespace cuda_budget {

void keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  mallopt(M_TOP_PAD, 4 << 20);
#endif
}

}  // namespace cuda_budget
