// Which attributes could give a kernel fewer registers, or more. They are only candidates: a trial
// compile tells what each one does.
#pragma once

#include <optional>
#include <vector>

#include "model/code/ptx_body.hpp"

namespace cuda_budget {

/// The most blocks that the second argument of `__launch_bounds__(threads, ...)` can ask for.
Size most_blocks(const ArchLimits& limits, Size threads);

/// The most registers with which `blocks` blocks fit on a multiprocessor.
Size registers_for_blocks(const ArchLimits& limits, Size threads, Size blocks);

struct CapRequest {
  LaunchAttributes current;
  Size registers = 0;       ///< The most that the kernel may take.
  bool has_maxnreg = true;  ///< Whether the toolkit knows `__maxnreg__`.
};

/// The attribute that caps the registers with the least other change. A launch bound keeps its
/// block size if it can, because nvcc refuses `__maxnreg__` beside one.
std::optional<LaunchAttributes> capping_attributes(const ArchLimits& limits,
                                                   const CapRequest& request);

/// Attributes that allow more registers than `current`, from the least change to the most.
std::vector<LaunchAttributes> looser_attributes(const ArchLimits& limits,
                                                const LaunchAttributes& current);

}  // namespace cuda_budget
