// Attributes a stack frame to the variables in it.
#pragma once

#include <vector>

#include "lines/where_rows.hpp"
#include "model/code/ptx_body.hpp"

namespace cuda_budget {

/// One frame of the machine code, with what is known of it.
struct StackFrame {
  Size bytes = 0;
  Size spill_space = 0;
  /// The function's body comes first. The others are the callees whose variables ptxas put in the
  /// same frame, as it does in an optimised whole program.
  std::vector<PtxBody> bodies;
  SourceChain
      called_at;  ///< The call that leads to it from the kernel. It is empty for the kernel.
  const VariableFinder* source = nullptr;  ///< Without it, rows name no variable.
};

/// Adds rows that add up to `frame.bytes`.
void add_stack_rows(const StackFrame& frame, RowTally& tally);

}  // namespace cuda_budget
