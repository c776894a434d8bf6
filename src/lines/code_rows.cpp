#include "lines/code_rows.hpp"

#include <algorithm>
#include <set>

#include "lines/line_activity.hpp"
#include "lines/value_tracer.hpp"

namespace cuda_budget {
namespace {

/// Returns how many copies there are of the call that brought in an access to memory, or nothing if
/// the code does not show it. A call in a loop is counted only if the loop is wholly unrolled.
std::optional<Size> copies_of_call(Index access, const SourceChain& chain,
                                   const ValueTracer& tracer, const VariableFinder& source) {
  Size copies = 1;
  for (std::size_t frame = 1; frame < chain.size(); ++frame) {
    for (const WrittenLoop* loop : source.loops_around(chain[frame].at))
      copies *= loop->trips.value_or(0);
  }
  const bool is_shown = copies == 1 || (copies > 1 && tracer.loop_depth(access) == 0 &&
                                        tracer.twins_of(access).size() % copies == 0);
  return is_shown ? std::optional(copies) : std::nullopt;
}

}  // namespace

void add_code_rows(const Liveness& liveness, const FunctionContext& context, RowTally& tally) {
  const ValueTracer tracer(liveness, context);
  const std::vector<Instruction>& instructions = liveness.flow().code().instructions;
  for (Index i = 0; i + 1 < instructions.size(); ++i) {
    if (instructions[i].operation() == "NOP") continue;
    SourceChain chain = tracer.chain_of(i);
    WhereRow row;
    row.amount = instructions[i + 1].address - instructions[i].address;
    // One of each set of twins is enough to tell of them all.
    if (tracer.twins_of(i).front() == i && context.source != nullptr) {
      row.unrolled = tracer.is_unrolled(i);
      const std::string_view operation = instructions[i].operation();
      chain.erase(chain.begin(), chain.begin() + static_cast<std::ptrdiff_t>(
                                                     leading_frame(chain, tally.owner_of())));
      if (chain.size() > 1 && (operation.starts_with("LD") || operation.starts_with("ST")))
        row.copies = copies_of_call(i, chain, tracer, *context.source);
    }
    tally.add(std::move(row), tracer.chain_of(i));
  }
}

void add_literal_rows(const Liveness& liveness, const FunctionContext& context, RowTally& tally) {
  const ValueTracer tracer(liveness, context);
  const std::vector<Instruction>& instructions = liveness.flow().code().instructions;
  std::set<Size> words;
  for (Index i = 0; i < instructions.size(); ++i) {
    const auto offset =
        parse_number(between(instructions[i].operands, "c[0x2][", "]").value_or(""));
    if (!offset) continue;
    const bool is_double = is_double_precision(instructions[i]);
    WhereRow row;
    for (Size word = 0; word < (is_double || contains(instructions[i].opcode, ".64") ? 2U : 1U);
         ++word)
      row.amount += words.insert(*offset + (4 * word)).second ? 4U : 0U;
    if (is_double) row.what = "in double precision";
    tally.add(std::move(row), tracer.chain_of(i));
  }
}

}  // namespace cuda_budget
