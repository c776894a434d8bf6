#include "measure/lost_kernels.hpp"

#include <set>

#include "names/names.hpp"

namespace cuda_budget {

Gap gap_of_lost_kernels(const std::string& what, const Words& kernels) {
  std::set<std::string> names;
  bool is_openmp = true;
  for (const std::string& kernel : kernels) {
    names.insert(shortened(readable(kernel).name));
    is_openmp &= kernel.starts_with("__omp_offloading_");
  }
  const char* advice =
      is_openmp ? "Only Clang links such code. Give its link -fopenmp and the same --offload-arch"
                : "Clang's new offload driver compiled that code, and only `clang++ "
                  "--offload-link` links it.\n"
                  "With CUDA_SEPARABLE_COMPILATION, compile with --no-offload-new-driver";
  return {
      GapKind::not_linked, what,
      formatted("{} has lost the device code of {}: {}.\n{}", what, counted(names.size(), "kernel"),
                list_some({names.begin(), names.end()}, 3), advice)};
}

}  // namespace cuda_budget
