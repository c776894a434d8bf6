#include "lines/stack_rows.hpp"

#include <algorithm>
#include <map>

#include "figures/call_graph.hpp"
#include "names/names.hpp"

namespace cuda_budget {
namespace {

struct PlacedRow {
  WhereRow row;
  SourceChain chain;
};

std::string label_of(const FrameSlot& slot) {
  if (slot.kind == RowKind::indexed) return "an array that is indexed at run time";
  if (slot.kind == RowKind::printf_buffer) return "the arguments of printf";
  if (slot.kind == RowKind::maths) return "the slow path of sin, cos or tan";
  if (slot.kind == RowKind::argument_copy) {
    return formatted("a copy of argument {}", slot.argument.value_or(0));
  }
  if (slot.kind != RowKind::address_taken) return "a local variable";
  return slot.callee.empty()
             ? "a variable whose address is taken"
             : "a variable whose address goes to " + shortened(readable(slot.callee).name);
}

/// The bodies along the path of calls whose frames add up to the most.
std::vector<Index> deepest_path(const std::vector<PtxBody>& bodies) {
  std::map<std::string_view, Index> places;
  for (Index i = 0; i < bodies.size(); ++i) places[bodies[i].mangled] = i;
  std::vector<std::vector<Index>> calls;
  std::vector<Size> frames;
  for (const PtxBody& body : bodies) {
    frames.push_back(body.frame);
    std::vector<Index>& callees = calls.emplace_back();
    for (const Mention& call : body.calls) {
      if (places.contains(call.mangled)) callees.push_back(places[call.mangled]);
    }
  }
  return CallGraph(calls).heaviest_path(frames).from(0);
}

std::vector<PlacedRow> variables_of(const StackFrame& frame, const OwnerOf& owner_of) {
  std::vector<PlacedRow> variables;
  SourceChain call = frame.called_at;
  const std::vector<Index> path = deepest_path(frame.bodies);
  for (std::size_t step = 0; step < path.size(); ++step) {
    const PtxBody& body = frame.bodies[path[step]];
    const auto placed = [&](const SourceChain& chain) {
      return body.kernel ? chain : called_from(chain, body.mangled, call);
    };
    for (const FrameSlot& slot : body.slots) {
      WhereRow row;
      row.amount = slot.bytes;
      row.kind = slot.kind;
      row.what = label_of(slot);
      row.argument = slot.argument;
      if (const SourceChain because = placed(slot.because); !slot.because.empty()) {
        row.because_at = because[leading_frame(because, owner_of)].at;
      }
      if (frame.source != nullptr && !slot.argument && slot.kind != RowKind::printf_buffer &&
          slot.kind != RowKind::maths)
        set_variable(row,
                     frame.source->variable_in_frame(
                         placed(slot.first_use),
                         slot.because.empty() ? SourceChain{} : placed(slot.because), slot.bytes));
      if (row.variable && row.kind == RowKind::indexed) row.what = "indexed at run time";
      variables.push_back({row, placed(slot.first_use)});
    }
    if (step + 1 == path.size()) break;
    const auto next =
        std::ranges::find(body.calls, frame.bodies[path[step + 1]].mangled, &Mention::mangled);
    if (next != body.calls.end()) call = placed(next->chain);
  }
  return variables;
}

}  // namespace

void add_stack_rows(const StackFrame& frame, RowTally& tally) {
  const Size spills = std::min(frame.spill_space, frame.bytes);
  tally.add_rest(spills, "spilled registers", RowKind::spill_space);
  Size left = frame.bytes - spills;
  if (frame.bodies.empty()) {
    tally.add_rest(left, "unattributed");
    return;
  }
  // ptxas can still move a variable to registers, and the PTX does not show that. It cannot move
  // one whose address leaves, and it moves small ones first. So those get the space last.
  std::vector<PlacedRow> variables = variables_of(frame, tally.owner_of());
  std::ranges::stable_sort(variables, std::greater{}, [](const PlacedRow& variable) {
    const RowKind kind = variable.row.kind;
    return std::tuple(kind == RowKind::address_taken || kind == RowKind::printf_buffer,
                      kind != RowKind::variable, variable.row.amount);
  });
  for (PlacedRow& variable : variables) {
    if (variable.row.amount > left) continue;
    left -= variable.row.amount;
    tally.add(std::move(variable.row), variable.chain);
  }
  constexpr Size widest_alignment = 16;
  tally.add_rest(left, left < widest_alignment ? "alignment and saved registers" : "unattributed");
}

}  // namespace cuda_budget
