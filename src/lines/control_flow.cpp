#include "lines/control_flow.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace cuda_budget {
namespace {

bool is_one_of(std::string_view operation, std::initializer_list<std::string_view> operations) {
  return std::ranges::find(operations, operation) != operations.end();
}

/// ptxas also writes a jump as a CALL of a label, to leave a long loop.
bool is_jump(const Instruction& instruction) {
  return !instruction.targets.empty() &&
         is_one_of(instruction.operation(),
                   {"BRA", "BRX", "BRXU", "JMP", "JMX", "JMXU", "CALL", "SYNC", "BRK", "CONT"});
}

bool can_fall_through(const Instruction& instruction) {
  if (!instruction.guard.empty()) return true;
  if (!is_jump(instruction)) return !is_one_of(instruction.operation(), {"EXIT", "RET", "KILL"});
  // A condition can also be the first operand, as in `BRA.U UP0, label`, or a modifier.
  return instruction.operation() == "BRA" &&
         (!instruction.operands.starts_with('`') || contains(instruction.opcode, ".DIV") ||
          contains(instruction.opcode, ".CONV"));
}

}  // namespace

bool Loop::holds(Index instruction) const { return std::ranges::binary_search(body, instruction); }

ControlFlow::ControlFlow(const MachineCode& code)
    : code_(&code),
      successors_(code.instructions.size()),
      predecessors_(code.instructions.size()),
      calls_(code.instructions.size()) {
  for (const Routine& routine : code.routines) {
    for (Index i = routine.first; i < routine.end; ++i) link(i, routine);
    find_loops(routine);
  }
  find_calls();
  std::ranges::stable_sort(loops_, {}, [](const Loop& loop) { return loop.body.size(); });
}

const Call* ControlFlow::call_at(Index i) const {
  const std::optional<Call>& call = calls_[i];
  return call ? &*call : nullptr;
}

Index ControlFlow::routine_of(Index i) const {
  const auto routine = std::ranges::upper_bound(code_->routines, i, {}, &Routine::end);
  return static_cast<Index>(routine - code_->routines.begin());
}

void ControlFlow::link(Index instruction, const Routine& routine) {
  const Instruction& from = code_->instructions[instruction];
  std::vector<Index> next = is_jump(from) ? from.targets : std::vector<Index>{};
  if (can_fall_through(from)) next.push_back(instruction + 1);
  for (const Index to : next) {
    if (to < routine.first || to >= routine.end) continue;
    successors_[instruction].push_back(to);
    predecessors_[to].push_back(instruction);
  }
}

void ControlFlow::find_calls() {
  std::map<std::string_view, Index> by_symbol;
  std::set<Index> never_named;
  for (Index i = 0; i < code_->routines.size(); ++i) {
    by_symbol[code_->routines[i].symbol] = i;
    if (i > 0) never_named.insert(i);
  }
  std::vector<Call*> through_pointers;
  for (Index i = 0; i < calls_.size(); ++i) {
    const Instruction& instruction = code_->instructions[i];
    if (!is_one_of(instruction.operation(), {"CALL", "CAL", "JCAL"}) || is_jump(instruction)) {
      continue;
    }
    Call& call = calls_[i].emplace();
    if (!instruction.operands.starts_with('`')) {
      if (contains(instruction.opcode, ".REL")) through_pointers.push_back(&call);
      continue;
    }
    call.mangled = between(instruction.operands, "`(", ")").value_or("");
    if (const auto callee = by_symbol.find(call.mangled); callee != by_symbol.end()) {
      call = {{callee->second}, std::string(code_->routines[callee->second].mangled())};
      never_named.erase(callee->second);
    }
  }
  // A routine that no call names is there because a pointer can lead to it.
  for (Call* call : through_pointers) call->routines.assign(never_named.begin(), never_named.end());
}

/// A depth-first walk finds the branches to an instruction that is still on the walk's path. The
/// address alone does not tell, because rare paths lie at the end and jump back.
void ControlFlow::find_loops(const Routine& routine) {
  enum class Visit : std::uint8_t { not_yet, on_path, done };
  std::vector<Visit> visits(routine.end - routine.first, Visit::not_yet);
  std::map<Index, std::vector<Index>> latches;
  std::vector<std::pair<Index, std::size_t>> path{{routine.first, 0}};
  while (!path.empty()) {
    const Index at = path.back().first;
    const std::size_t taken = path.back().second++;
    if (taken == successors_[at].size()) {
      visits[at - routine.first] = Visit::done;
      path.pop_back();
      continue;
    }
    visits[at - routine.first] = Visit::on_path;
    const Index next = successors_[at][taken];
    if (visits[next - routine.first] == Visit::on_path) latches[next].push_back(at);
    if (visits[next - routine.first] == Visit::not_yet) path.emplace_back(next, 0);
  }
  for (const auto& [header, branches] : latches) add_loop(header, branches);
}

void ControlFlow::add_loop(Index header, const std::vector<Index>& latches) {
  std::set<Index> body{header};
  for (std::vector<Index> queue = latches; !queue.empty();) {
    const Index at = queue.back();
    queue.pop_back();
    if (!body.insert(at).second) continue;
    queue.insert(queue.end(), predecessors_[at].begin(), predecessors_[at].end());
  }
  loops_.push_back({header, std::ranges::max(latches), {body.begin(), body.end()}});
}

}  // namespace cuda_budget
