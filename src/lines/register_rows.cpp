// The line at which the count of live registers peaks is seldom the cause. The cause is the lines
// that filled those registers, which can lie far before it.
#include "lines/register_rows.hpp"

#include <algorithm>
#include <set>

#include "lines/value_tracer.hpp"
#include "lines/warp_roles.hpp"
#include "names/names.hpp"

namespace cuda_budget {
namespace {

/// Whether `chain` lies in the code that the call at `call` brought in. A call's chain is the end
/// of the chain of everything in it.
bool lies_within(const SourceChain& chain, const SourceChain& call) {
  return chain.size() > call.size() && std::equal(call.rbegin(), call.rend(), chain.rbegin());
}

/// The lines that ptxas gives to its own helpers are left over from the code before them.
SourceChain own_chain(const ControlFlow& flow, Index instruction) {
  const Index routine = flow.routine_of(instruction);
  const bool helper = routine > 0 && is_toolkit_name(flow.code().routines[routine].mangled());
  return helper ? SourceChain{} : flow.code().chain_of(instruction);
}

class RegisterAttribution {
 public:
  RegisterAttribution(const Liveness& liveness, const FunctionContext& context,
                      const OwnerOf& owner_of)
      : liveness_(&liveness),
        flow_(&liveness.flow()),
        code_(&flow_->code()),
        context_(&context),
        tracer_(liveness, context),
        tally_(owner_of),
        peaks_(code_->routines.size()) {}

  /// The peak is looked for only among the instructions of this warp role.
  std::vector<WhereRow> rows_of_role(const std::vector<Size>& roles, Size role) && {
    roles_ = &roles;
    role_ = role;
    return std::move(*this).rows(role);
  }

  std::vector<WhereRow> rows(Size registers) && {
    if (!code_->routines.empty()) add_peak();
    if (tally_.total() > registers) return {};
    RegisterSet used;
    for (const Instruction& instruction : code_->instructions) {
      if (instruction.operation() != "CALL") used |= instruction.reads | instruction.writes;
    }
    // The calling convention makes a function step over the registers that hold its caller's
    // values.
    if (!context_->is_kernel) {
      std::size_t span = used.size();
      while (span > 0 && !used[span - 1]) --span;
      tally_.add_rest(std::min<Size>(span - used.count(), registers - tally_.total()),
                      "left to its callers by the calling convention", RowKind::call);
    }
    tally_.add_rest(registers - tally_.total(), "reserved");
    return tally_.rows();
  }

 private:
  /// The busiest point of a routine. If it lies in an embedded callee, `point` is the call.
  struct Peak {
    RegisterSet registers;
    Index point = 0;
    std::optional<Index> callee;
  };

  struct Hold {
    std::string across;
    SourceChain at;
  };

  /// The registers that one line filled, with one of them as a sample.
  struct Group {
    std::vector<std::pair<std::size_t, SourceChain>> members;
    std::vector<WhereRow> rows;  ///< There is one for each member.
    Index point = 0;
    Index origin = 0;
  };

  /// A callee in another section may overwrite the 16 lowest registers, and two more hold the
  /// return address. It may overwrite higher ones too, but only those that its own count includes.
  static RegisterSet taken_by_convention() { return {0x30FFFFU}; }

  const Peak& peak_of(Index routine, std::size_t depth = 0) {
    constexpr std::size_t deepest_call = 100;
    std::optional<Peak>& known = peaks_[routine];
    if (known) return *known;
    const Routine& range = code_->routines[routine];
    known = Peak{{}, range.first, {}};  // A recursive call sees a routine that needs nothing.
    Peak best = *known;
    const auto consider = [&](const Peak& candidate) {
      if (candidate.registers.count() > best.registers.count()) best = candidate;
    };
    for (Index i = range.first; i < range.end && depth < deepest_call; ++i) {
      if (roles_ != nullptr && routine == 0 && (*roles_)[i] != role_) continue;
      consider({liveness_->live_before(i), i, {}});
      const Call* call = flow_->call_at(i);
      if (call == nullptr) continue;
      const RegisterSet kept = liveness_->live_through(i);
      if (call->routines.empty()) consider({kept | taken_by_convention(), i, {}});
      for (const Index callee : call->routines) {
        consider({kept | peak_of(callee, depth + 1).registers, i, callee});
      }
    }
    return known.emplace(best);
  }

  /// Walks from the section's function down to the peak, and then back up, so that a callee's
  /// arguments go to the lines of its caller that filled them.
  void add_peak() {
    struct Level {
      Peak peak;
      SourceChain call;
    };
    std::vector<Level> levels{{peak_of(0), {}}};
    std::set<Index> entered{0};
    for (auto callee = levels[0].peak.callee; callee && entered.insert(*callee).second;
         callee = levels.back().peak.callee) {
      levels.push_back({peak_of(*callee), chain_at(levels.back().peak.point, levels.back().call)});
    }
    RegisterSet left = levels[0].peak.registers;
    left.reset(stack_pointer);
    for (std::size_t i = levels.size(); i-- > 0;)
      add_values(levels[i].peak.point, levels[i].call, left);
    const Index point = levels.back().peak.point;
    if (flow_->call_at(point) != nullptr) {
      WhereRow row;
      row.amount = (left & taken_by_convention()).count();
      row.kind = RowKind::call;
      row.what = "calling " + callee_name(point);
      tally_.add(row, context_->from_kernel(chain_at(point, levels.back().call), *code_));
      left &= ~taken_by_convention();
    }
    if (!context_->is_kernel) tally_.add_rest(left.count(), "its arguments", RowKind::call);
  }

  [[nodiscard]] SourceChain chain_at(Index instruction, const SourceChain& call) const {
    const Index routine = flow_->routine_of(instruction);
    if (routine == 0) return code_->chain_of(instruction);
    return called_from(own_chain(*flow_, instruction), code_->routines[routine].mangled(), call);
  }

  [[nodiscard]] std::string callee_name(Index call) const {
    std::string mangled = flow_->call_at(call)->mangled;
    for (const Mention& mention : context_->calls) {
      const bool same_line = !mention.chain.empty() && mention.chain == code_->chain_of(call);
      if (mangled.empty() && same_line) mangled = mention.mangled;
    }
    if (mangled == "vprintf") return "printf";
    if (mangled == "__assertfail") return "assert";
    return mangled.empty() ? "a function through a pointer" : readable(mangled).name;
  }

  /// Adds those of `left` that are live at `point` and were filled in its routine.
  void add_values(Index point, const SourceChain& call, RegisterSet& left) {
    std::map<SourceChain, Group> groups;
    const RegisterSet live = left & liveness_->live_before(point);
    for (std::size_t reg = 0; reg < live.size(); ++reg) {
      const auto origin = live[reg] ? liveness_->origin(point, reg) : std::nullopt;
      if (!origin) continue;
      left.reset(reg);
      WhereRow row;
      row.amount = 1;
      const SourceChain chain =
          context_->from_kernel(chain_at(tracer_.describe(point, reg, *origin, row), call), *code_);
      const auto lead = static_cast<std::ptrdiff_t>(leading_frame(chain, tally_.owner_of()));
      Group& group = groups[{chain.begin() + lead, chain.end()}];
      group.members.emplace_back(reg, chain);
      group.rows.push_back(std::move(row));
      group.origin = *origin;
    }
    for (auto& [place, group] : groups) {
      const auto hold = hold_of(point, group);
      const SourceChain at = hold ? context_->from_kernel(hold->at, *code_) : SourceChain{};
      for (std::size_t i = 0; i < group.rows.size(); ++i) {
        WhereRow& row = group.rows[i];
        if (hold) row.held_across = hold->across;
        if (!at.empty()) row.held_at = at[leading_frame(at, tally_.owner_of())].at;
        tally_.add(std::move(row), group.members[i].second);
      }
    }
  }

  /// The instructions before which the value that `reg` has at `point` is live.
  [[nodiscard]] std::vector<Index> lifetime(Index point, std::size_t reg) const {
    std::set<Index> seen;
    for (std::vector<Index> queue{point}; !queue.empty();) {
      const Index at = queue.back();
      queue.pop_back();
      if (!liveness_->live_before(at)[reg] || !seen.insert(at).second) continue;
      if (!liveness_->writes(at)[reg] || liveness_->reads(at)[reg]) {
        queue.insert(queue.end(), flow_->successors(at).begin(), flow_->successors(at).end());
      }
      for (const Index before : flow_->predecessors(at)) {
        if (!liveness_->writes(before)[reg] || liveness_->reads(before)[reg])
          queue.push_back(before);
      }
    }
    return {seen.begin(), seen.end()};
  }

  /// The call or loop that most of a group's registers stay live through, if there is one.
  [[nodiscard]] std::optional<Hold> hold_of(Index point, const Group& group) const {
    const auto mostly = [&](auto&& holds) {
      const auto count = std::ranges::count_if(
          group.members, [&](const auto& member) { return holds(member.first); });
      return 2 * static_cast<std::size_t>(count) > group.members.size();
    };
    if (flow_->call_at(point) != nullptr &&
        mostly([&](std::size_t reg) { return liveness_->live_through(point).test(reg); })) {
      return Hold{callee_name(point), own_chain(*flow_, point)};
    }
    const std::vector<Index> life = lifetime(point, group.members.back().first);
    const Loop* busiest = nullptr;
    const auto pressure = [&](const Loop* loop) {
      return loop == nullptr ? 0 : liveness_->live_before(loop->latch).count();
    };
    for (const Loop& loop : flow_->loops()) {
      if (!std::ranges::binary_search(life, loop.latch) || loop.holds(group.origin) ||
          !mostly([&](std::size_t reg) { return liveness_->live_before(loop.latch)[reg]; })) {
        continue;
      }
      if (pressure(&loop) > pressure(busiest) || loop.holds(point)) busiest = &loop;
      if (loop.holds(point)) break;
    }
    if (auto call = inlined_call(busiest != nullptr ? busiest->latch : point, group.origin, life,
                                 group.members.back().first)) {
      return call;
    }
    if (busiest == nullptr) return std::nullopt;
    return Hold{"a loop", own_chain(*flow_, busiest->latch)};
  }

  /// The outermost inlined call around `point` that neither fills nor reads `reg`.
  [[nodiscard]] std::optional<Hold> inlined_call(Index point, Index origin,
                                                 const std::vector<Index>& life,
                                                 std::size_t reg) const {
    const SourceChain chain = own_chain(*flow_, point);
    for (std::size_t i = chain.size(); i-- > 1;) {
      const SourceChain call(chain.begin() + static_cast<std::ptrdiff_t>(i), chain.end());
      const bool uses = std::ranges::any_of(life, [&](Index at) {
        return liveness_->reads(at)[reg] && lies_within(code_->chain_of(at), call);
      });
      if (uses || lies_within(code_->chain_of(origin), call)) continue;
      // The scheduler mixes single instructions of a small call into the code around it.
      constexpr std::ptrdiff_t fewest_instructions = 16;
      const auto length = std::ranges::count_if(
          life, [&](Index at) { return lies_within(code_->chain_of(at), call); });
      if (length < fewest_instructions || chain[i - 1].function.empty()) break;
      return Hold{chain[i - 1].function, call};
    }
    return std::nullopt;
  }

  const Liveness* liveness_;
  const ControlFlow* flow_;
  const MachineCode* code_;
  const FunctionContext* context_;
  ValueTracer tracer_;
  RowTally tally_;
  std::vector<std::optional<Peak>> peaks_;
  const std::vector<Size>* roles_ = nullptr;
  Size role_ = 0;
};

Size stored_bytes(const Instruction& store) {
  if (contains(store.opcode, ".128")) return 16;
  return contains(store.opcode, ".64") ? 8 : 4;
}

}  // namespace

SourceChain FunctionContext::from_kernel(const SourceChain& chain, const MachineCode& code) const {
  return is_kernel ? chain : called_from(chain, code.routines.front().mangled(), called_at);
}

std::vector<WhereRow> register_rows(const Liveness& liveness, const FunctionContext& context,
                                    Size registers, const OwnerOf& owner_of) {
  const std::vector<Size> roles = role_of_each_instruction(liveness.flow());
  std::set<Size> counts(roles.begin(), roles.end());
  counts.erase(0);
  if (counts.empty()) return RegisterAttribution(liveness, context, owner_of).rows(registers);
  std::vector<WhereRow> rows;
  for (const Size role : counts) {
    for (WhereRow& row : RegisterAttribution(liveness, context, owner_of).rows_of_role(roles, role))
      rows.emplace_back(std::move(row)).role = role;
  }
  return rows;
}

std::vector<SourceChain> routine_call_sites(const ControlFlow& flow) {
  const MachineCode& code = flow.code();
  std::vector<SourceChain> sites(code.routines.size());
  std::vector<Index> reached(std::min<std::size_t>(sites.size(), 1));
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const Routine& caller = code.routines[reached[next]];
    for (Index i = caller.first; i < caller.end; ++i) {
      if (flow.call_at(i) == nullptr) continue;
      for (const Index callee : flow.call_at(i)->routines) {
        if (std::ranges::find(reached, callee) != reached.end()) continue;
        sites[callee] = chain_in_section(flow, sites, i);
        reached.push_back(callee);
      }
    }
  }
  return sites;
}

SourceChain chain_in_section(const ControlFlow& flow, const std::vector<SourceChain>& call_sites,
                             Index instruction) {
  const Index routine = flow.routine_of(instruction);
  if (routine == 0) return flow.code().chain_of(instruction);
  return called_from(own_chain(flow, instruction), flow.code().routines[routine].mangled(),
                     call_sites[routine]);
}

void add_spill_rows(const Liveness& liveness, const FunctionContext& context, RowTally& tally) {
  const ControlFlow& flow = liveness.flow();
  const ValueTracer tracer(liveness, context);
  const std::vector<Size> roles = role_of_each_instruction(flow);
  for (Index i = 0; i < flow.code().instructions.size(); ++i) {
    const Instruction& store = flow.code().instructions[i];
    if (!store.spill || !store.operation().starts_with("ST")) continue;
    const std::vector<std::size_t> registers = stored_registers(store);
    for (Size word = 0; word < stored_bytes(store) / 4; ++word) {
      // A store of zeros names no register, and keeps its own line.
      const auto origin =
          word < registers.size() ? liveness.origin(i, registers[word]) : std::nullopt;
      WhereRow row;
      row.amount = 4;
      row.role = roles[i];
      if (store.operation() == "STS") row.what = "to shared memory";
      const SourceChain chain =
          tracer.chain_of(origin ? tracer.describe(i, registers[word], *origin, row) : i);
      tally.add(std::move(row), chain);
    }
  }
}

Size spill_space(const MachineCode& code) {
  std::set<Size> words;
  for (const Instruction& store : code.instructions) {
    const auto offset =
        store.spill && store.operation() == "STL" ? frame_offset(store) : std::nullopt;
    for (Size at = 0; offset && at < stored_bytes(store); at += 4) words.insert(*offset + at);
  }
  return 4 * words.size();
}

}  // namespace cuda_budget
