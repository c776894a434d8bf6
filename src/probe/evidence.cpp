#include "probe/evidence.hpp"

namespace cuda_budget {

Kernel with_lines(Kernel kernel, const Evidence& evidence) {
  const auto found = evidence.kernels.find(key_of(kernel));
  if (found == evidence.kernels.end()) return kernel;
  const KernelLines& lines = found->second;
  if (!kernel.declared_at) kernel.declared_at = lines.declared_at;
  for_each_share(kernel, [&](Share& share) {
    const auto line = lines.shares.find({share.name, share.source});
    if (!share.declared_at && line != lines.shares.end()) share.declared_at = line->second;
  });
  return kernel;
}

}  // namespace cuda_budget
