// Where in the source a kernel's figure comes from, and the changes that were tried on it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/arch.hpp"
#include "model/location.hpp"
#include "support/text.hpp"

namespace cuda_budget {

/// A source line, and the inlined or called function that holds it.
struct SourceFrame {
  Location at;
  std::string function;  ///< It is empty for a line of the function that is being explained.
  auto operator<=>(const SourceFrame&) const = default;
};

/// A line, then each place that it was inlined or called from. It is empty for code with no line.
using SourceChain = std::vector<SourceFrame>;

/// What the amount of a row is spent on.
enum class RowKind : std::uint8_t {
  values,           ///< Values that a line computes or loads, in registers or spilled.
  call,             ///< What the calling convention takes.
  indexed,          ///< A local variable that is indexed at run time.
  address_taken,    ///< A local variable whose address leaves the function.
  variable,         ///< A local variable that is on the stack for no reason that was found.
  argument_copy,    ///< The copy of a kernel argument.
  printf_buffer,    ///< The arguments of a call of printf.
  maths,            ///< The slow path of a function of the maths library.
  spill_space,      ///< The part of a frame, or of shared memory, that holds spilled registers.
  shared_variable,  ///< A `__shared__` variable.
  rest,             ///< What belongs to no line, or to lines that are too many to list.
  launch,
};

/// One part of a figure. The amounts of a figure's rows add up to the figure.
struct WhereRow {
  Size amount = 0;
  RowKind kind = RowKind::values;
  /// The innermost line that is the user's, then each place that it was inlined or called from.
  std::vector<Location> at;
  Words functions;                    ///< For each of `at`, the function that holds it, or "".
  std::optional<std::string> what;    ///< A label, for a row that is more than its line.
  std::optional<std::string> inside;  ///< The library function that the first line calls.
  /// For registers: the call or loop that they stay live through, as "mix<24>" or "a loop".
  std::optional<std::string> held_across;
  std::optional<Location> held_at;
  std::optional<Location> because_at;  ///< Where a variable is indexed, or its address leaves.
  std::optional<Size> argument;        ///< Which argument is copied. The first is 1.
  std::optional<std::string> text;     ///< The first line's source text.
  /// The local variable that the amount belongs to. `at` is then the line that fills most of it.
  std::optional<std::string> variable = std::nullopt;
  std::string extents = {};
  std::optional<Location> declared_at = std::nullopt;
  /// The inlined function whose lines this row gathers. `at` is then the one with the most.
  std::optional<std::string> inlined = std::nullopt;
  std::optional<Size> copies =
      std::nullopt;  ///< How often that function is inlined, if that is known.
  bool unrolled =
      false;  ///< The compiler has unrolled a loop around the line, which multiplies the amount.
  std::optional<Size> before = std::nullopt;  ///< Its amount before the culprits, if that is known.
  /// The registers that `setmaxnreg` gives the code. Rows of registers then add up to that count.
  Size role = 0;
  bool is_scalar = false;  ///< The variable is a single number or pointer. This is not stored.
};

enum class FixKind : std::uint8_t {
  attribute,     ///< An attribute of the kernel.
  argument,      ///< An attribute of one of the kernel's arguments.
  flag,          ///< A flag to add to the compile of one file.
  without_flag,  ///< A flag to take from the compile of one file.
  lto,           ///< Compiling one file for link-time optimisation.
  edit,          ///< Any other change to the source, or several changes together.
};

/// What a fix does to the program's results.
enum class Effect : std::uint8_t {
  same,
  assumes,  ///< They stay the same on a condition that only the author can confirm.
  changes_results,
};

/// A kernel's figures before or after a fix.
struct Price {
  std::optional<Size> registers;
  std::optional<Size> spill_stores;
  std::optional<Size> stack;
  std::optional<Size> max_threads_per_block;
  std::optional<double> occupancy;
  std::optional<Size> code;
  std::optional<Size> shared;
};

/// A change that was compiled and met the budget, with the figures that it gave.
struct Fix {
  FixKind kind = FixKind::attribute;
  std::string change;  ///< An attribute replaces any launch bound or register cap of the kernel.
  std::optional<Location> at;    ///< The kernel's line, or the file that takes the flag.
  std::optional<Size> argument;  ///< Which argument takes the attribute. The first is 1.
  std::string patch;  ///< It is for `git apply` at the source root, and empty if there is none.
  std::optional<Effect> effect;  ///< Older reports do not tell.
  Words conditions;
  std::optional<Price> before;
  Price after;
  std::optional<Size> constant;  ///< For a fix to a constant bank, what the bank then holds.
  /// It adds spills or stack, or loses occupancy.
  bool is_trade = false;
  /// Only this kernel was judged, and not the others that the change reaches.
  bool judged_alone = false;
  /// A file of the patch that is newer than the code that was built from it. This is not stored.
  std::optional<std::string> newer_file;
  /// The change was made in the PTX, not in the source, so a build may give other spills.
  bool estimated = false;
  Words breaks;  ///< The budgets that pass now and would fail, or that would be missed by more.
  Words archs;   ///< Every architecture for which it was tried.
};

/// What one source line of a kernel does. Counts are of instructions, not of executions.
struct LineActivity {
  Location at;
  std::string function;
  Size live = 0;  ///< The most registers that are live while it, or what is inlined into it, runs.
  Size registers = 0;  ///< How many of those that are live at the peak it filled.
  Size spill_stores = 0;
  Size stack = 0;
  Words constants;  ///< The `__constant__` variables that it reads.
  /// Its accesses to one memory space.
  struct Accesses {
    std::string space;
    Size loads = 0;
    Size stores = 0;
    Size atomics = 0;
  };
  std::vector<Accesses> memory;
  Size double_precision = 0;
  std::optional<std::string> text;  ///< It lacks the line's indentation.
  Size indent = 0;
};

/// Why source lines or trials are missing.
enum class Obstacle : std::uint8_t {
  no_command,          ///< The code has no line table, and how it was compiled is not known.
  other_code,          ///< Compiling the file again gave other machine code.
  tool_failed,         ///< The compiler or the disassembler failed.
  out_of_time,         ///< The time for probes was used up.
  no_disassembler,     ///< nvdisasm was not found.
  other_disassembler,  ///< nvdisasm is of a toolkit that cannot follow this code.
  probes_off,          ///< `CUDA_BUDGET_PROBE` is `OFF`.
  not_trusted,         ///< The command came with files from elsewhere.
  toolkit_code,        ///< The code is NVIDIA's, and comes with no source.
  not_traced,          ///< The instructions that were found do not add up to the figure.
};

/// Everything about a kernel that has a source line.
struct SourceProfile {
  std::vector<WhereRow> registers;
  std::vector<WhereRow> spills;
  std::vector<WhereRow> stack;
  /// By file and line. Short stretches with no code are included, so that the source reads on.
  std::vector<LineActivity> lines;
  std::optional<Obstacle> obstacle;

  [[nodiscard]] bool empty() const {
    return registers.empty() && stack.empty() && lines.empty() && !obstacle;
  }
};

}  // namespace cuda_budget
