#include "lines/liveness.hpp"

#include <algorithm>

namespace cuda_budget {
namespace {

/// `R12` and `R12.reuse` give 12.
std::optional<std::size_t> register_number(std::string_view operand) {
  operand = trim(operand);
  const auto number = operand.starts_with('R')
                          ? parse_number(operand.substr(1, operand.find('.') - 1))
                          : std::nullopt;
  return number && *number < RegisterSet().size() ? number : std::nullopt;
}

std::size_t lowest(const RegisterSet& registers) {
  std::size_t reg = 0;
  while (reg < registers.size() && !registers[reg]) ++reg;
  return reg;
}

std::string_view predicate_of(std::string_view guard) {
  return guard.substr(guard.starts_with('!') ? 1 : 0);
}

/// Whether the instruction puts a constant in its register, such as the zero that starts a sum.
/// The compiler moves those far, and they often lose their line.
bool fills_with_constant(const Instruction& instruction) {
  const std::string_view operation = instruction.operation();
  return instruction.reads.none() && !contains(instruction.operands, "c[") &&
         (operation == "MOV" || operation == "IMAD" || operation == "CS2R" || operation == "HFMA2");
}

}  // namespace

std::vector<std::size_t> stored_registers(const Instruction& store) {
  const std::string_view operands = store.operands;
  const auto first = register_number(operands.substr(operands.rfind(',') + 1));
  std::vector<std::size_t> registers;
  if (!first) return registers;
  std::size_t words = contains(store.opcode, ".64") ? 2 : 1;
  if (contains(store.opcode, ".128")) words = 4;
  for (std::size_t reg = *first; reg < std::min(*first + words, store.reads.size()); ++reg) {
    registers.push_back(reg);
  }
  return registers;
}

std::optional<Size> frame_offset(const Instruction& instruction) {
  if (contains(instruction.operands, "[R1]")) return 0;
  return parse_number(between(instruction.operands, "[R1+", "]").value_or(""));
}

Liveness::Liveness(const ControlFlow& flow)
    : flow_(&flow),
      effects_(flow.code().instructions.size()),
      live_(effects_.size()),
      summaries_(flow.code().routines.size()) {
  for (Index routine = 0; routine < summaries_.size(); ++routine) analyse(routine, 0);
  for (const Loop& loop : flow.loops()) {
    RegisterSet& carried = carried_.emplace_back().set();
    for (const Index i : loop.body) carried &= live_[i];
  }
  for (Index i = 0; i < effects_.size(); ++i) {
    const Instruction& store = flow.code().instructions[i];
    const auto offset =
        store.spill && store.operation() == "STL" ? frame_offset(store) : std::nullopt;
    if (!offset) continue;
    Size word = *offset;
    for (const std::size_t reg : stored_registers(store)) {
      spilled_.try_emplace({flow.routine_of(i), word}, i, reg);
      word += 4;
    }
  }
}

RegisterSet Liveness::live_after(Index i) const {
  RegisterSet live;
  for (const Index next : flow_->successors(i)) live |= live_[next];
  return live;
}

void Liveness::analyse(Index routine, std::size_t depth) {
  constexpr std::size_t deepest_call = 100;
  if (summaries_[routine] || depth > deepest_call) return;
  summaries_[routine].emplace();  // A recursive call sees a routine that does nothing.
  const Routine& range = flow_->code().routines[routine];
  for (Index i = range.first; i < range.end; ++i) set_effect(i, depth);
  solve(range);
  for (Index i = range.first; i < range.end; ++i) {
    const RegisterSet doubtful = effects_[i].writes & ~effects_[i].ends;
    for (std::size_t reg = 0; doubtful.any() && reg < doubtful.size(); ++reg) {
      if (doubtful[reg] && guarded_write_ends(i, reg)) effects_[i].ends.set(reg);
    }
  }
  solve(range);
  drop_unwritten(range);
  Access summary{live_[range.first], {}, {}};
  for (Index i = range.first; i < range.end; ++i) summary.writes |= effects_[i].writes;
  summary.writes.reset(stack_pointer);
  summaries_[routine] = summary;
}

void Liveness::set_effect(Index i, std::size_t depth) {
  const Instruction& instruction = flow_->code().instructions[i];
  Access effect{instruction.reads, instruction.writes, {}};
  if (const Call* call = flow_->call_at(i); call != nullptr && call->routines.empty()) {
    // nvdisasm shows what the calling convention lets the callee overwrite.
    effect.reads &= ~effect.writes;
  } else if (call != nullptr) {
    // ptxas gives an embedded callee whichever registers are free, which nvdisasm does not know.
    effect = {};
    for (const Index callee : call->routines) {
      analyse(callee, depth + 1);
      effect.reads |= summaries_[callee].value_or(Access{}).reads;
      effect.writes |= summaries_[callee].value_or(Access{}).writes;
    }
  } else if (instruction.operation() == "CALL") {
    effect = {};  // This one is a jump.
  }
  if (instruction.guard.empty()) effect.ends = effect.writes;
  effects_[i] = effect;
}

void Liveness::solve(const Routine& routine) {
  std::fill(live_.begin() + routine.first, live_.begin() + routine.end, RegisterSet{});
  for (bool changed = true; changed;) {
    changed = false;
    for (Index i = routine.end; i-- > routine.first;) {
      const RegisterSet live = effects_[i].reads | (live_after(i) & ~effects_[i].ends);
      changed |= live != live_[i];
      live_[i] = live;
    }
  }
}

/// A write under a predicate may not happen, so the earlier value seems to be needed. It is not if
/// only instructions under the same predicate read the register before it is written for good.
bool Liveness::guarded_write_ends(Index i, std::size_t reg) const {
  constexpr Index farthest = 400;
  const std::vector<Instruction>& instructions = flow_->code().instructions;
  const std::string& guard = instructions[i].guard;
  const std::string redefinition = std::string(predicate_of(guard)) + ",";
  bool predicate_holds = true;
  for (Index at = i; at < i + farthest; ++at) {
    if (!live_after(at)[reg]) return true;
    if (flow_->successors(at) != std::vector{at + 1}) return false;
    const Instruction& next = instructions[at + 1];
    if (effects_[at + 1].reads[reg] && !(predicate_holds && next.guard == guard)) return false;
    const bool opposite = next.guard != guard && predicate_of(next.guard) == predicate_of(guard);
    if (effects_[at + 1].writes[reg] && (next.guard.empty() || (predicate_holds && opposite))) {
      return true;
    }
    if (next.operands.starts_with(redefinition)) predicate_holds = false;
  }
  return false;
}

/// A register that nothing has written yet holds no value, whatever may read it later.
void Liveness::drop_unwritten(const Routine& routine) {
  std::vector<RegisterSet> written(routine.end - routine.first);
  RegisterSet guarded;
  for (Index i = routine.first; i < routine.end; ++i) {
    guarded |= effects_[i].writes & ~effects_[i].ends;
  }
  written[0] = live_[routine.first] & ~guarded;  // These are the routine's arguments.
  for (bool changed = true; changed;) {
    changed = false;
    for (Index i = routine.first; i < routine.end; ++i) {
      const RegisterSet after = written[i - routine.first] | effects_[i].writes | effects_[i].reads;
      for (const Index next : flow_->successors(i)) {
        RegisterSet& known = written[next - routine.first];
        const RegisterSet more = known | (after & live_[next]);
        changed |= more != known;
        known = more;
      }
    }
  }
  for (Index i = routine.first; i < routine.end; ++i) {
    live_[i] &= written[i - routine.first] | effects_[i].reads;
  }
}

/// The instructions whose write of `reg` can still be there before `point`, in address order.
std::vector<Index> Liveness::writers(Index point, std::size_t reg) const {
  std::vector<Index> found;
  std::vector<bool> seen(effects_.size());
  for (std::vector<Index> queue = flow_->predecessors(point); !queue.empty();) {
    const Index at = queue.back();
    queue.pop_back();
    if (seen[at]) continue;
    seen[at] = true;
    if (effects_[at].writes[reg]) found.push_back(at);
    if (effects_[at].ends[reg] || !live_[at][reg]) continue;
    queue.insert(queue.end(), flow_->predecessors(at).begin(), flow_->predecessors(at).end());
  }
  std::ranges::sort(found);
  return found;
}

/// For a copy or the reload of a spill: before which instruction, and in which register, the value
/// was earlier.
std::optional<std::pair<Index, std::size_t>> Liveness::copied_from(Index writer,
                                                                   std::size_t reg) const {
  const Instruction& instruction = flow_->code().instructions[writer];
  const std::size_t word = reg - lowest(instruction.writes);
  if (instruction.spill && instruction.operation() == "LDL") {
    const auto offset = frame_offset(instruction);
    const auto store =
        offset ? spilled_.find({flow_->routine_of(writer), *offset + 4 * word}) : spilled_.end();
    return store == spilled_.end() ? std::nullopt : std::optional(store->second);
  }
  if (instruction.operation() != "MOV" && !instruction.opcode.starts_with("IMAD.MOV")) return {};
  const std::string_view operands = instruction.operands;
  const auto source = register_number(operands.substr(operands.rfind(',') + 1));
  if (!source || *source + word >= RegisterSet().size()) return std::nullopt;
  return std::pair(writer, *source + word);
}

std::vector<Index> Liveness::updates(const Loop& loop, std::size_t reg) const {
  std::vector<Index> found;
  if (!live_[loop.header][reg]) return found;
  for (Index writer : writers(loop.header, reg)) {
    if (const auto source = copied_from(writer, reg)) {
      const std::vector<Index> earlier = writers(source->first, source->second);
      if (!earlier.empty()) writer = earlier.back();
    }
    if (loop.holds(writer)) found.push_back(writer);
  }
  return found;
}

std::vector<Index> Liveness::readers(Index point, std::size_t reg) const {
  constexpr std::size_t most_readers = 16;
  std::vector<Index> found;
  std::vector<bool> seen(effects_.size());
  for (std::vector<Index> queue{point}; !queue.empty() && found.size() < most_readers;) {
    const Index at = queue.back();
    queue.pop_back();
    if (seen[at] || !live_[at][reg]) continue;
    seen[at] = true;
    if (effects_[at].reads[reg]) found.push_back(at);
    if (!effects_[at].ends[reg])
      queue.insert(queue.end(), flow_->successors(at).begin(), flow_->successors(at).end());
  }
  return found;
}

std::optional<Index> Liveness::origin(Index point, std::size_t reg) const {
  std::size_t steps = 0;
  return origin(point, reg, steps);
}

std::optional<Index> Liveness::origin(Index point, std::size_t reg, std::size_t& steps) const {
  constexpr std::size_t most_steps = 24;
  // The value in a register that a loop never lets go of is the one that entered the loop.
  std::vector<Index> candidates = writers(point, reg);
  for (std::size_t i = carried_.size(); i-- > 0;) {
    const Loop& loop = flow_->loops()[i];
    const bool updates = std::ranges::any_of(candidates, [&](Index at) { return loop.holds(at); });
    if (!carried_[i][reg] || !updates) continue;
    std::vector<Index> entering = writers(loop.header, reg);
    std::erase_if(entering, [&](Index at) { return loop.holds(at); });
    candidates.insert(candidates.begin(), entering.begin(), entering.end());
    break;
  }

  std::optional<Index> constant;
  for (Index writer : candidates) {
    if (const auto source = copied_from(writer, reg); source && ++steps < most_steps) {
      writer = origin(source->first, source->second, steps).value_or(writer);
    }
    const Instruction& instruction = flow_->code().instructions[writer];
    if (!fills_with_constant(instruction) && !copied_from(writer, lowest(instruction.writes))) {
      return writer;
    }
    if (!constant) constant = writer;
  }
  return constant;
}

}  // namespace cuda_budget
