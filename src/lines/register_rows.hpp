// Attributes a function's registers and spills to source lines.
#pragma once

#include <vector>

#include "lines/liveness.hpp"
#include "lines/where_rows.hpp"
#include "model/code/ptx_body.hpp"

namespace cuda_budget {

/// How the function under analysis is reached, and what its PTX adds.
struct FunctionContext {
  /// The chain of the call that leads from the kernel to the function. It is empty for the kernel.
  SourceChain called_at;
  bool is_kernel = true;
  /// The calls in its PTX. They name the callees that machine code reaches through a register.
  std::vector<Mention> calls;
  const VariableFinder* source = nullptr;  ///< Without it, rows name no variable.

  /// `chain`, which lies in the section's first routine, continued up to the kernel.
  [[nodiscard]] SourceChain from_kernel(const SourceChain& chain, const MachineCode& code) const;
};

/// Finds the point where the most registers are live, and gives each of them to the line that
/// filled it. What `registers`, the function's count, has beyond those gets rows of its own.
std::vector<WhereRow> register_rows(const Liveness& liveness, const FunctionContext& context,
                                    Size registers, const OwnerOf& owner_of);

/// Gives the bytes of each spill store to the line that filled the spilled register.
void add_spill_rows(const Liveness& liveness, const FunctionContext& context, RowTally& tally);

/// How many bytes of stack the marked spills of the section's first routine take.
Size spill_space(const MachineCode& code);

/// For each routine of the section, the chain of a call that leads to it from the first routine.
std::vector<SourceChain> routine_call_sites(const ControlFlow& flow);

/// The chain of an instruction, continued up to the section's first routine.
SourceChain chain_in_section(const ControlFlow& flow, const std::vector<SourceChain>& call_sites,
                             Index instruction);

}  // namespace cuda_budget
