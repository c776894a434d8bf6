#include "lines/value_tracer.hpp"

#include <algorithm>
#include <array>

#include "support/lists.hpp"

namespace cuda_budget {
namespace {

bool is_tensor_operation(const Instruction& instruction) {
  return instruction.operation().ends_with("MMA");
}

}  // namespace

ValueTracer::ValueTracer(const Liveness& liveness, const FunctionContext& context)
    : liveness_(&liveness),
      flow_(&liveness.flow()),
      context_(&context),
      call_sites_(routine_call_sites(*flow_)) {
  const std::vector<Instruction>& instructions = flow_->code().instructions;
  for (Index i = 0; i < instructions.size(); ++i)
    twins_[{instructions[i].chain, instructions[i].opcode}].push_back(i);
}

SourceChain ValueTracer::chain_of(Index instruction) const {
  return context_->from_kernel(chain_in_section(*flow_, call_sites_, instruction), flow_->code());
}

const std::vector<Index>& ValueTracer::twins_of(Index instruction) const {
  const Instruction& own = flow_->code().instructions[instruction];
  return twins_.at({own.chain, own.opcode});
}

std::size_t ValueTracer::loop_depth(Index instruction) const {
  return static_cast<std::size_t>(std::ranges::count_if(
      flow_->loops(), [&](const Loop& loop) { return loop.holds(instruction); }));
}

bool ValueTracer::is_unrolled(Index instruction) const {
  constexpr std::size_t fewest_twins = 4;
  const std::vector<Index>& twins = twins_of(instruction);
  if (context_->source == nullptr || twins.size() < fewest_twins) return false;
  std::size_t source_depth = 0;
  std::size_t operations = 0;
  for (const SourceFrame& frame : chain_of(instruction)) {
    source_depth += context_->source->loops_around(frame.at).size();
    operations = std::max(operations, context_->source->operations_at(frame.at));
  }
  if (source_depth == 0 || twins.size() <= operations) return false;
  // A loop that is wholly unrolled is gone. One that is partly unrolled leaves a copy for the last
  // turns.
  const auto innermost = std::ranges::find_if(
      flow_->loops(), [&](const Loop& loop) { return loop.holds(instruction); });
  if (loop_depth(instruction) < source_depth) return true;
  const auto inside = static_cast<std::size_t>(
      std::ranges::count_if(twins, [&](Index twin) { return innermost->holds(twin); }));
  return inside >= fewest_twins && inside < twins.size() && 2 * inside > twins.size();
}

ValueSite ValueTracer::site_of(Index writer, const std::vector<Index>& readers) const {
  constexpr auto additions = std::to_array<std::string_view>(
      {"FFMA", "FADD", "DFMA", "DADD", "HFMA2", "HADD2", "IDP", "FMNMX"});
  constexpr auto integer_operations = std::to_array<std::string_view>(
      {"IMAD", "IADD", "IADD3", "VIADD", "LEA", "SHF", "S2R", "XMAD"});
  const std::vector<Instruction>& instructions = flow_->code().instructions;
  const Instruction& instruction = instructions[writer];
  ValueSite site{chain_of(writer)};
  site.accumulates =
      is_among(instruction.operation(), additions) || is_tensor_operation(instruction);
  site.is_integer = is_among(instruction.operation(), integer_operations) &&
                    !instruction.opcode.starts_with("IMAD.MOV");
  site.is_load = instruction.operation().starts_with("LD") && !instruction.spill;
  const auto is_same_statement = [&](const SourceFrame& a, const SourceFrame& b) {
    return a == b || context_->source->are_one_statement(a.at, b.at);
  };
  for (const Index reader : readers) {
    const SourceChain other = chain_of(reader);
    const auto shared = std::mismatch(site.chain.rbegin(), site.chain.rend(), other.rbegin(),
                                      other.rend(), is_same_statement)
                            .first;
    // A spill has no line of its own, and is worth making only for a value that is needed much
    // later.
    const auto left = instructions[reader].spill
                          ? site.chain.size()
                          : static_cast<std::size_t>(site.chain.rend() - shared);
    if (instructions[reader].spill || !other.empty())
      site.frames_left = std::max(site.frames_left, left);
  }
  return site;
}

bool ValueTracer::has_live_twins(Index point, Index origin) const {
  constexpr std::ptrdiff_t fewest_twins = 3;
  const auto [known, is_new] = live_origins_.try_emplace(point);
  for (std::size_t reg = 0; is_new && reg < RegisterSet().size(); ++reg) {
    if (const auto filled =
            liveness_->live_before(point)[reg] ? liveness_->origin(point, reg) : std::nullopt)
      known->second.insert(*filled);
  }
  const std::set<Index>& live = known->second;
  return std::ranges::count_if(twins_of(origin), [&](Index twin) { return live.contains(twin); }) >=
         fewest_twins;
}

Index ValueTracer::describe(Index point, std::size_t reg, Index origin, WhereRow& row) const {
  if (context_->source == nullptr) return origin;
  const std::vector<Index> readers = liveness_->readers(point, reg);
  const ValueSite site = site_of(origin, readers);
  const auto first = context_->source->variable_of(site);
  // An accumulator belongs to the variable that a loop or a tensor core updates, whatever filled it
  // first.
  std::vector<Index> updates;
  for (const Loop& loop : flow_->loops()) {
    const bool is_reached = loop.holds(point) || std::ranges::any_of(readers, [&](Index reader) {
                              return loop.holds(reader);
                            });
    if (is_reached && !loop.holds(origin)) append(updates, liveness_->updates(loop, reg));
  }
  // ptxas gives some of these a neighbour's line, so each one that writes the register is tried.
  const std::vector<Instruction>& instructions = flow_->code().instructions;
  const auto accumulates = [&](Index i) {
    return is_tensor_operation(instructions[i]) && instructions[i].writes[reg];
  };
  if (accumulates(origin) || std::ranges::any_of(readers, accumulates)) {
    for (Index i = 0; i < instructions.size(); ++i) {
      if (accumulates(i)) updates.push_back(i);
    }
  }
  for (const Index update : updates) {
    ValueSite carried = site_of(update, {});
    carried.is_carried = true;
    const auto updated = context_->source->variable_of(carried);
    if (!updated) continue;
    set_variable(row, updated);
    return first && first->declared_at == updated->declared_at && first->name == updated->name
               ? origin
               : update;
  }
  set_variable(row, first);
  // The steps of a division or a root are twins too, though one turn of the loop has them all.
  const std::string_view operation = instructions[origin].operation();
  const bool fetches = operation.starts_with("LD") || operation.starts_with("T") || site.is_integer;
  row.unrolled = fetches && is_unrolled(origin) &&
                 (instructions[point].spill || has_live_twins(point, origin));
  return origin;
}

}  // namespace cuda_budget
