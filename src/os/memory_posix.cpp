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

char* allocate_buffer(std::size_t size) {
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  if (size < huge_page) return static_cast<char*>(std::malloc(size + 1));
  const std::size_t whole_pages = (size + huge_page - 1) / huge_page * huge_page;
  void* memory = std::aligned_alloc(huge_page, whole_pages);
  if (memory != nullptr) ::madvise(memory, whole_pages, MADV_HUGEPAGE);
  return static_cast<char*>(memory);
}

}  // namespace cuda_budget
