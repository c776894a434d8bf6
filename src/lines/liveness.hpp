// Which registers hold a value that is still needed, and which instruction that value came from.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lines/control_flow.hpp"

namespace cuda_budget {

/// Each routine is analysed alone. What a caller keeps during a call is `live_through` that call.
class Liveness {
 public:
  /// `flow` must outlive this.
  explicit Liveness(const ControlFlow& flow);

  [[nodiscard]] const ControlFlow& flow() const { return *flow_; }
  [[nodiscard]] const RegisterSet& live_before(Index i) const { return live_[i]; }
  /// The registers that are needed after the instruction, and that it leaves alone.
  [[nodiscard]] RegisterSet live_through(Index i) const {
    return live_after(i) & live_[i] & ~effects_[i].writes;
  }
  /// For a call of a routine of this section, these two include what that routine does.
  [[nodiscard]] const RegisterSet& reads(Index i) const { return effects_[i].reads; }
  [[nodiscard]] const RegisterSet& writes(Index i) const { return effects_[i].writes; }

  /// The instruction that filled a register that is live before `point`. Copies, spills and the
  /// updates of a loop are followed back to where the value came from. There is none for a value
  /// that the routine's caller passed.
  [[nodiscard]] std::optional<Index> origin(Index point, std::size_t reg) const;

  /// The instructions of a loop that compute what `reg` takes into its next turn.
  [[nodiscard]] std::vector<Index> updates(const Loop& loop, std::size_t reg) const;
  /// The instructions that read the value which `reg` has before `point`. In very long code, only
  /// the nearest are found.
  [[nodiscard]] std::vector<Index> readers(Index point, std::size_t reg) const;

 private:
  struct Access {
    RegisterSet reads;
    RegisterSet writes;
    RegisterSet ends;  ///< The registers whose earlier value is of no use after the instruction.
  };

  [[nodiscard]] RegisterSet live_after(Index i) const;
  void analyse(Index routine, std::size_t depth);
  void set_effect(Index i, std::size_t depth);
  void solve(const Routine& routine);
  void drop_unwritten(const Routine& routine);
  [[nodiscard]] bool guarded_write_ends(Index i, std::size_t reg) const;
  [[nodiscard]] std::vector<Index> writers(Index point, std::size_t reg) const;
  [[nodiscard]] std::optional<std::pair<Index, std::size_t>> copied_from(Index writer,
                                                                         std::size_t reg) const;
  [[nodiscard]] std::optional<Index> origin(Index point, std::size_t reg, std::size_t& steps) const;

  const ControlFlow* flow_;
  std::vector<Access> effects_;
  std::vector<RegisterSet> live_;
  std::vector<std::optional<Access>> summaries_;  ///< What a call of each routine does.
  std::vector<RegisterSet>
      carried_;  ///< For each loop, the registers that are live all through it.
  /// For each word of spill space, the first store to it and the register that it stores.
  std::map<std::pair<Index, Size>, std::pair<Index, std::size_t>> spilled_;
};

/// The registers whose values a store writes to memory, in order.
std::vector<std::size_t> stored_registers(const Instruction& store);

/// Where in the stack frame a load or store of the form `[R1+0x10]` lies.
std::optional<Size> frame_offset(const Instruction& instruction);

}  // namespace cuda_budget
