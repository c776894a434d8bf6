// Says what a register's value is to the author: a variable, or one of the copies that unrolling
// made.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "lines/register_rows.hpp"

namespace cuda_budget {

class ValueTracer {
 public:
  /// Both must outlive this.
  ValueTracer(const Liveness& liveness, const FunctionContext& context);

  /// Fills in the variable of the value that `reg` has before `point`, and that `origin` first gave
  /// it. Returns the instruction whose line the row should have.
  Index describe(Index point, std::size_t reg, Index origin, WhereRow& row) const;

  /// Whether the instruction is one of several that unrolling a loop has made of one operation.
  [[nodiscard]] bool is_unrolled(Index instruction) const;
  /// Returns the instructions that have the same line and opcode as this one.
  [[nodiscard]] const std::vector<Index>& twins_of(Index instruction) const;
  [[nodiscard]] std::size_t loop_depth(Index instruction) const;
  /// Returns an instruction's chain, continued up to the kernel.
  [[nodiscard]] SourceChain chain_of(Index instruction) const;

 private:
  [[nodiscard]] ValueSite site_of(Index writer, const std::vector<Index>& readers) const;

  /// Whether several twins of `origin` have filled registers that are live before `point`.
  [[nodiscard]] bool has_live_twins(Index point, Index origin) const;

  const Liveness* liveness_;
  const ControlFlow* flow_;
  const FunctionContext* context_;
  std::vector<SourceChain> call_sites_;
  std::map<std::pair<Index, std::string_view>, std::vector<Index>> twins_;
  mutable std::map<Index, std::set<Index>> live_origins_;
};

}  // namespace cuda_budget
