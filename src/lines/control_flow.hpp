// Which instruction can run after which, within the routines of one code section.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/code/machine_code.hpp"

namespace cuda_budget {

struct Loop {
  Index header = 0;         ///< Every way into the loop leads through this instruction.
  Index latch = 0;          ///< The last branch back to the header.
  std::vector<Index> body;  ///< In order.

  [[nodiscard]] bool holds(Index instruction) const;
};

struct Call {
  /// The routines of this section that it can enter. There are none if the callee is elsewhere.
  std::vector<Index> routines;
  std::string mangled;  ///< It is empty for a call through a pointer.
};

/// A call counts as one step, from the call to the instruction after it.
class ControlFlow {
 public:
  /// `code` must outlive this.
  explicit ControlFlow(const MachineCode& code);

  [[nodiscard]] const MachineCode& code() const { return *code_; }
  [[nodiscard]] const std::vector<Index>& successors(Index i) const { return successors_[i]; }
  [[nodiscard]] const std::vector<Index>& predecessors(Index i) const { return predecessors_[i]; }
  /// Null unless the instruction is a call.
  [[nodiscard]] const Call* call_at(Index i) const;
  /// The smallest come first, so the first loop that holds an instruction is its innermost.
  [[nodiscard]] const std::vector<Loop>& loops() const { return loops_; }
  /// The place in `MachineCode::routines` of the routine that holds the instruction.
  [[nodiscard]] Index routine_of(Index i) const;

 private:
  void link(Index instruction, const Routine& routine);
  void find_calls();
  void find_loops(const Routine& routine);
  void add_loop(Index header, const std::vector<Index>& latches);

  const MachineCode* code_;
  std::vector<std::vector<Index>> successors_;
  std::vector<std::vector<Index>> predecessors_;
  std::vector<std::optional<Call>> calls_;
  std::vector<Loop> loops_;
};

}  // namespace cuda_budget
