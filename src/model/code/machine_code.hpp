// The instructions of one function, as nvdisasm lists them, with their source lines.
#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/image.hpp"
#include "model/where.hpp"

namespace cuda_budget {

/// A set of general-purpose registers, by number.
using RegisterSet = std::bitset<256>;
constexpr std::size_t stack_pointer = 1;

struct Instruction {
  Size address = 0;
  std::string guard;   ///< `P0` or `!P0`. It is empty for an instruction that always runs.
  std::string opcode;  ///< With its modifiers, as `LDG.E.64`.
  std::string operands;
  RegisterSet reads;
  RegisterSet writes;
  std::vector<Index> targets;  ///< The instructions whose labels it names.
  Index chain = 0;             ///< Its place in `MachineCode::chains`.
  bool spill = false;          ///< ptxas marked it as the store or the reload of a spilled value.

  /// The opcode without its modifiers.
  [[nodiscard]] std::string_view operation() const {
    return std::string_view(opcode).substr(0, opcode.find('.'));
  }
};

/// A function within a code section. Its instructions are those from `first` up to `end`.
struct Routine {
  std::string symbol;
  Index first = 0;
  Index end = 0;

  /// The function's own name: ptxas names an embedded callee `$kernel$callee`.
  [[nodiscard]] std::string_view mangled() const {
    return std::string_view(symbol).substr(symbol.starts_with('$') ? symbol.rfind('$') + 1 : 0);
  }
};

/// One code section. The first routine is the section's function. Optimised whole-program code
/// keeps that function's callees in the same section, and those are the other routines.
struct MachineCode {
  std::vector<Instruction> instructions;
  std::vector<Routine> routines;
  std::vector<SourceChain> chains{1};  ///< The first is empty, for instructions with no line.

  [[nodiscard]] const SourceChain& chain_of(Index instruction) const {
    return chains[instructions[instruction].chain];
  }
};

/// The line of the instructions from `address` up to the address of the next such entry.
struct LineEntry {
  Size address = 0;
  SourceChain chain;
};

}  // namespace cuda_budget
