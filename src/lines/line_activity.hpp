// What each source line of a kernel does: the memory that it touches and the resources that it
// takes.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "lines/register_rows.hpp"

namespace cuda_budget {

/// Everything is counted at the innermost line that is the user's.
class LineTally {
 public:
  explicit LineTally(OwnerOf owner_of) : owner_of_(std::move(owner_of)) {}

  /// Counts the loads, stores and double-precision arithmetic of a code section.
  void add_instructions(const ControlFlow& flow, const FunctionContext& context);
  /// Gives each line the most registers that are live at any of its instructions. Those of an
  /// inlined or embedded callee count at the calling line too.
  void add_live_registers(const Liveness& liveness);
  /// Adds the `__constant__` variables that a function reads, from its PTX.
  void add_constants(const PtxBody& body);
  /// Adds them from machine code alone, by their offsets among the `variables` of its cubin. It
  /// returns false if some read names no variable, as one at an offset from a register does not.
  bool add_constants(const ControlFlow& flow, const std::vector<Variable>& variables);
  /// Adds each row's amount to `figure` of its line.
  void add_rows(const std::vector<WhereRow>& rows, Size LineActivity::* figure);

  /// The lines that have anything to show, by file and line.
  [[nodiscard]] std::vector<LineActivity> lines() const;

 private:
  /// Null for code that has no line.
  LineActivity* line_of(const SourceChain& chain);

  OwnerOf owner_of_;
  std::map<Location, LineActivity> lines_;
};

using LineReader = std::function<std::optional<std::string>(const Location&)>;

/// Gives the sorted `lines` their text, and adds the lines around them and in short gaps between
/// them.
std::vector<LineActivity> with_source(const std::vector<LineActivity>& lines,
                                      const LineReader& line_at);

/// Conversions count too, because the same units carry them out.
bool is_double_precision(const Instruction& instruction);

}  // namespace cuda_budget
