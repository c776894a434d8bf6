// Finds each kernel of one build in another, whatever was moved, renumbered or retuned between.
#pragma once

#include <vector>

#include "model/snapshot.hpp"

namespace cuda_budget {

/// One kernel on one architecture. A side is null if the kernel does not exist there.
struct KernelPair {
  const Snapshot::Kernel* before = nullptr;
  const Snapshot::Kernel* after = nullptr;
  bool replaced = false;    ///< The names differ by more than version tags and lambda numbers.
  bool known_copy = false;  ///< It is only in `after`, as a further copy of a kernel of `before`.
};

/// Every kernel of both snapshots is in one pair. The pairs are sorted by name and architecture.
std::vector<KernelPair> match_kernels(const Snapshot& before, const Snapshot& after);

}  // namespace cuda_budget
