#include "lines/warp_roles.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "support/lists.hpp"

namespace cuda_budget {
namespace {

using Word = std::optional<std::uint32_t>;
using Operands = std::vector<std::string_view>;

Operands operands_of(const Instruction& instruction) {
  Operands operands = split(instruction.operands, ',');
  for (std::string_view& operand : operands)
    operand = trim(operand.substr(0, operand.find(".reuse")));
  return operands;
}

std::optional<Size> count_set_by(const Instruction& instruction) {
  if (instruction.operation() != "USETMAXREG") return std::nullopt;
  return parse_number(operands_of(instruction).back());
}

bool is_predicate(std::string_view operand) {
  return operand.starts_with('P') || operand.starts_with("UP");
}

/// The registers and predicates of one thread that are known, by name.
class Thread {
 public:
  explicit Thread(std::uint32_t index) : index_(index) {}

  [[nodiscard]] Word read(std::string_view operand) const {
    const char sign = operand.empty() ? ' ' : operand.front();
    if (sign == '!' || sign == '-' || sign == '~') {
      const Word value = read(operand.substr(1));
      if (!value) return value;
      return sign == '!' ? 1 - *value : ~*value + (sign == '-' ? 1U : 0U);
    }
    if (operand == "RZ" || operand == "URZ") return 0;
    if (operand == "PT" || operand == "UPT") return 1;
    if (operand == "SR_TID.X") return index_;
    if (const auto number = parse_number(operand)) return static_cast<std::uint32_t>(*number);
    const auto found = known_.find(operand);
    return found != known_.end() ? Word(found->second) : std::nullopt;
  }

  void run(const Instruction& instruction) {
    const Word guard = instruction.guard.empty() ? 1 : read(instruction.guard);
    if (guard == 0U) return;
    const Operands operands = operands_of(instruction);
    const auto [target, value] = result_of(instruction, operands);
    for (std::size_t i = 0; i < instruction.writes.size() && instruction.writes.any(); ++i) {
      if (instruction.writes[i]) known_.erase("R" + std::to_string(i));
    }
    // The listing does not say which uniform registers and predicates are written. They come first.
    for (std::size_t i = 0;
         i < std::min<std::size_t>(operands.size(), 3) && instruction.targets.empty(); ++i) {
      if (is_predicate(operands[i])) known_.erase(std::string(operands[i]));
    }
    if (const auto first =
            operands[0].starts_with("UR") ? parse_number(operands[0].substr(2)) : std::nullopt) {
      const Size width =
          contains(instruction.opcode, "64") || contains(instruction.opcode, "WIDE") ? 2 : 1;
      for (Size i = 0; i < (contains(instruction.opcode, "128") ? 4 : width); ++i)
        known_.erase("UR" + std::to_string(*first + i));
    }
    if (instruction.operation() == "CALL" || instruction.operation() == "R2P") known_.clear();
    if (guard && value) known_[std::string(target)] = *value;
  }

  /// Keeps what holds in both, and returns whether that is less than before.
  bool join(const Thread& other) {
    return std::erase_if(known_, [&](const auto& entry) {
             return other.read(entry.first) != entry.second;
           }) > 0;
  }

 private:
  [[nodiscard]] Word compared(const std::vector<std::string_view>& modifiers,
                              const Operands& operands) const {
    const Word a = read(operands[2]);
    const Word b = read(operands[3]);
    const Word other = read(operands[4]);
    const bool is_wide = is_among("S64", modifiers) || is_among("U64", modifiers);
    if (!a || !b || !other || modifiers.size() < 3 || is_wide) return std::nullopt;
    const auto number = [&](std::uint32_t bits) {
      return is_among("U32", modifiers) ? std::int64_t{bits} : static_cast<std::int32_t>(bits);
    };
    const std::string_view test = modifiers[1];
    bool holds = test == "EQ" || test == "LE" || test == "GE";
    if (*a != *b) holds = test == "NE" || test.starts_with(number(*a) < number(*b) ? 'L' : 'G');
    if (modifiers.back() == "AND") return holds && *other != 0;
    return modifiers.back() == "OR" ? Word(holds || *other != 0) : std::nullopt;
  }

  /// Returns the low word of `a`, `b` and `c` combined, for the few operations that follow an
  /// index.
  static Word combined(std::string_view opcode, std::uint32_t a, std::uint32_t b, std::uint32_t c,
                       Word table) {
    if (opcode == "SHF.R.U32.HI") return c >> (b % 32);
    if (opcode == "SHF.R.S32.HI")
      return static_cast<std::uint32_t>(static_cast<std::int32_t>(c) >> (b % 32));
    if (opcode == "SHF.L.U32") return a << (b % 32);
    if (opcode == "IADD3") return a + b + c;
    if (opcode == "LEA") return (a << (c % 32)) + b;
    if (opcode == "LEA.HI" && table)
      return b +
             static_cast<std::uint32_t>(((std::uint64_t{c} << 32U) | a) << (*table % 32) >> 32U);
    if (opcode == "SEL") return c != 0 ? a : b;
    if (opcode.starts_with("IMAD") && !contains(opcode, "WIDE") && !contains(opcode, "HI") &&
        !contains(opcode, ".X"))
      return (a * b) + c;
    if (!opcode.ends_with("LOP3.LUT") || !table) return std::nullopt;
    std::uint32_t result = 0;
    for (unsigned row = 0; row < 8; ++row) {
      if (((*table >> row) & 1U) != 0)
        result |=
            ((row & 4U) != 0 ? a : ~a) & ((row & 2U) != 0 ? b : ~b) & ((row & 1U) != 0 ? c : ~c);
    }
    return result;
  }

  [[nodiscard]] std::pair<std::string_view, Word> result_of(const Instruction& instruction,
                                                            Operands operands) const {
    std::string_view opcode = instruction.opcode;
    if (opcode.starts_with('U')) opcode.remove_prefix(1);
    if (opcode.starts_with("ISETP") && operands.size() == 5)
      return {operands[0], compared(split(opcode, '.'), operands)};
    // The warp's first thread is the one that is followed, so a value taken from it stays.
    if (opcode == "SHFL.IDX" && operands.size() == 5 && read(operands[3]) == 0U)
      return {operands[1], read(operands[2])};
    if (opcode == "IADD3" || opcode == "R2UR") std::erase_if(operands, is_predicate);
    if (operands.size() == 2 &&
        is_among(opcode, std::to_array<std::string_view>({"MOV", "S2R", "S2UR", "R2UR"})))
      return {operands[0], read(operands[1])};
    if (operands.size() == 3 && (opcode == "IADD" || opcode == "VIADD")) {
      opcode = "IADD3";
      operands.emplace_back("RZ");
    }
    // This form also tells whether its result is not 0, which is how an index is held to a range.
    const bool tests_bits = opcode == "LOP3.LUT" && operands.size() == 7 &&
                            is_predicate(operands[0]) && read(operands[6]) == 0U;
    const std::string_view target = operands[0];
    if (tests_bits) operands.erase(operands.begin());
    if (operands.size() < 4 || is_predicate(operands[0])) return {};
    const Word a = read(operands[1]);
    const Word b = read(operands[2]);
    const Word c = read(operands[3]);
    if (!a || !b || !c) return {};
    const Word result =
        combined(opcode, *a, *b, *c, operands.size() > 4 ? read(operands[4]) : Word());
    return {target, tests_bits && result ? Word(*result != 0) : result};
  }

  std::uint32_t index_;
  std::map<std::string, std::uint32_t, std::less<>> known_;
};

/// Returns whether a branch or an exit is taken, if that is known.
Word is_taken(const Instruction& instruction, const Thread& thread) {
  const Word guard = instruction.guard.empty() ? 1 : thread.read(instruction.guard);
  if (instruction.opcode != "BRA" && instruction.opcode != "BRA.U" && instruction.opcode != "EXIT")
    return std::nullopt;
  const Operands operands = operands_of(instruction);
  const bool has_condition =
      operands.size() > 1 || (instruction.opcode == "EXIT" && !operands[0].empty());
  if (guard == 0U || !has_condition) return guard;
  return guard ? thread.read(operands[0]) : Word();
}

}  // namespace

std::vector<Size> role_of_each_instruction(const ControlFlow& flow) {
  const std::vector<Instruction>& instructions = flow.code().instructions;
  std::vector<Size> roles(instructions.size());
  std::vector<std::pair<Index, Size>> waiting;
  for (Index i = 0; i < instructions.size(); ++i) {
    if (const auto count = count_set_by(instructions[i]))
      waiting.emplace_back(i, roles[i] = *count);
  }
  while (!waiting.empty()) {
    const auto [from, role] = waiting.back();
    waiting.pop_back();
    for (const Index next : flow.successors(from)) {
      if (roles[next] < role && !count_set_by(instructions[next]))
        waiting.emplace_back(next, roles[next] = role);
    }
  }
  return roles;
}

std::optional<Size> role_of_warpgroup(const ControlFlow& flow, Size warpgroup) {
  const std::vector<Instruction>& instructions = flow.code().instructions;
  if (instructions.empty()) return std::nullopt;
  std::map<Index, Thread> before{{0, Thread(static_cast<std::uint32_t>(128 * warpgroup))}};
  std::set<Size> counts;
  for (std::set<Index> waiting{0}; !waiting.empty();) {
    const Index at = waiting.extract(waiting.begin()).value();
    const Instruction& instruction = instructions[at];
    Thread thread = before.at(at);
    const Word taken = is_taken(instruction, thread);
    const bool is_skipped = !instruction.guard.empty() && thread.read(instruction.guard) == 0U;
    if (const auto count = count_set_by(instruction); count && !is_skipped) counts.insert(*count);
    thread.run(instruction);
    for (const Index next : flow.successors(at)) {
      if (taken && (*taken != 0 ? !is_among(next, instruction.targets) : next != at + 1)) continue;
      const auto [known, is_new] = before.try_emplace(next, thread);
      if (is_new || known->second.join(thread)) waiting.insert(next);
    }
  }
  return counts.size() == 1 ? std::optional(*counts.begin()) : std::nullopt;
}

}  // namespace cuda_budget
