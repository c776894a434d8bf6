#include "lines/line_activity.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "names/names.hpp"

namespace cuda_budget {
namespace {

using Accesses = LineActivity::Accesses;

struct MemoryOperation {
  std::string_view operation;  ///< It may end in the first of its modifiers.
  std::string_view space;
  Size Accesses::* count;

  [[nodiscard]] bool matches(std::string_view opcode) const {
    return opcode.starts_with(operation) &&
           (opcode.size() == operation.size() || opcode[operation.size()] == '.');
  }
};

// A copy between spaces has a row for each. A generic address can lie in any space, and the
// compiler uses one where it cannot tell which.
constexpr auto memory_operations = std::to_array<MemoryOperation>({
    {"LDG", "global", &Accesses::loads},         {"STG", "global", &Accesses::stores},
    {"ATOMG", "global", &Accesses::atomics},     {"REDG", "global", &Accesses::atomics},
    {"RED", "global", &Accesses::atomics},       {"LDGSTS", "global", &Accesses::loads},
    {"LDGSTS", "shared", &Accesses::stores},     {"UTMALDG", "global", &Accesses::loads},
    {"UTMALDG", "shared", &Accesses::stores},    {"UTMASTG", "shared", &Accesses::loads},
    {"UTMASTG", "global", &Accesses::stores},    {"LDS", "shared", &Accesses::loads},
    {"LDSM", "shared", &Accesses::loads},        {"STS", "shared", &Accesses::stores},
    {"STSM", "shared", &Accesses::stores},       {"ATOMS", "shared", &Accesses::atomics},
    {"LDL", "local", &Accesses::loads},          {"STL", "local", &Accesses::stores},
    {"LD", "generic", &Accesses::loads},         {"ST", "generic", &Accesses::stores},
    {"ATOM", "generic", &Accesses::atomics},     {"TEX", "texture", &Accesses::loads},
    {"TLD", "texture", &Accesses::loads},        {"TLD4", "texture", &Accesses::loads},
    {"TXD", "texture", &Accesses::loads},        {"SULD", "surface", &Accesses::loads},
    {"SUST", "surface", &Accesses::stores},      {"SURED", "surface", &Accesses::atomics},
    {"SUATOM", "surface", &Accesses::atomics},   {"UBLKCP.S.G", "global", &Accesses::loads},
    {"UBLKCP.S.G", "shared", &Accesses::stores}, {"UBLKCP.G.S", "shared", &Accesses::loads},
    {"UBLKCP.G.S", "global", &Accesses::stores}, {"UBLKCP.S.S", "shared", &Accesses::loads},
    {"UBLKCP.S.S", "shared", &Accesses::stores}, {"UBLKRED", "shared", &Accesses::loads},
    {"UBLKRED.G", "global", &Accesses::atomics}, {"UBLKRED.S", "shared", &Accesses::atomics},
    {"UTMAREDG", "shared", &Accesses::loads},    {"UTMAREDG", "global", &Accesses::atomics},
    {"STAS", "shared", &Accesses::stores},       {"REDAS", "shared", &Accesses::atomics},
    {"LDGMC", "global", &Accesses::loads},       {"LDTM", "tensor", &Accesses::loads},
    {"STTM", "tensor", &Accesses::stores},
});

void count_access(LineActivity& line, std::string_view space, Size Accesses::* count) {
  auto accesses = std::ranges::find(line.memory, space, &Accesses::space);
  if (accesses == line.memory.end()) accesses = line.memory.insert(accesses, {std::string(space)});
  ++((*accesses).*count);
}

/// What stands in the brackets of a read of `__constant__` memory, which is bank 3. Before a device
/// link, that is the variable's name.
std::optional<std::string_view> constant_address(const Instruction& instruction) {
  if (const auto address = between(instruction.operands, "c[0x3][", "]")) return address;
  return between(instruction.operands, "c[`(", "]");
}

std::optional<std::string> variable_at(std::string_view address,
                                       const std::vector<Variable>& variables) {
  const auto offset = address.ends_with("RZ") ? 0 : parse_number(address);
  address.remove_prefix(std::min(address.find_first_not_of('('), address.size()));
  const std::string_view name = address.substr(0, address.find_first_of(" )"));
  for (const Variable& variable : variables) {
    const bool holds = offset && variable.defined && *offset >= variable.offset &&
                       *offset - variable.offset < variable.size;
    if (variable.space == Space::constant && (holds || variable.mangled == name)) {
      return readable(variable.mangled).name;
    }
  }
  return std::nullopt;
}

/// For each routine, the registers that its callers hold during the busiest call of it.
std::vector<RegisterSet> kept_by_callers(const Liveness& liveness) {
  const MachineCode& code = liveness.flow().code();
  std::vector<RegisterSet> kept(code.routines.size());
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (Index i = 0; i < code.instructions.size(); ++i) {
      const Call* call = liveness.flow().call_at(i);
      if (call == nullptr) continue;
      const RegisterSet held = liveness.live_through(i) | kept[liveness.flow().routine_of(i)];
      for (const Index callee : call->routines) {
        if (callee == 0 || held.count() <= kept[callee].count()) continue;
        kept[callee] = held;
        has_grown = true;
      }
    }
  }
  return kept;
}

}  // namespace

LineActivity* LineTally::line_of(const SourceChain& chain) {
  if (chain.empty()) return nullptr;
  const SourceFrame& frame = chain[leading_frame(chain, owner_of_)];
  LineActivity& line = lines_[frame.at];
  line.at = frame.at;
  if (line.function.empty()) line.function = frame.function;
  return &line;
}

void LineTally::add_instructions(const ControlFlow& flow, const FunctionContext& context) {
  const std::vector<SourceChain> call_sites = routine_call_sites(flow);
  for (Index i = 0; i < flow.code().instructions.size(); ++i) {
    const Instruction& instruction = flow.code().instructions[i];
    const bool accesses = std::ranges::any_of(memory_operations, [&](const MemoryOperation& kind) {
      return kind.matches(instruction.opcode);
    });
    const bool reads_constant = constant_address(instruction).has_value();
    if (!accesses && !reads_constant && !is_double_precision(instruction)) continue;
    LineActivity* line =
        line_of(context.from_kernel(chain_in_section(flow, call_sites, i), flow.code()));
    if (line == nullptr) continue;
    for (const MemoryOperation& kind : memory_operations) {
      if (kind.matches(instruction.opcode)) count_access(*line, kind.space, kind.count);
    }
    if (reads_constant) count_access(*line, "constant", &Accesses::loads);
    if (is_double_precision(instruction)) ++line->double_precision;
  }
}

void LineTally::add_live_registers(const Liveness& liveness) {
  const ControlFlow& flow = liveness.flow();
  const std::vector<SourceChain> call_sites = routine_call_sites(flow);
  const std::vector<RegisterSet> kept = kept_by_callers(liveness);
  for (Index i = 0; i < flow.code().instructions.size(); ++i) {
    const Size live =
        (liveness.live_before(i) | kept[flow.routine_of(i)]).reset(stack_pointer).count();
    const SourceChain chain = chain_in_section(flow, call_sites, i);
    const std::size_t innermost = chain.empty() ? 0 : leading_frame(chain, owner_of_);
    for (std::size_t frame = innermost; frame < chain.size(); ++frame) {
      if (frame > innermost && owner_of_(chain[frame].at.file) != Owner::user) continue;
      LineActivity& line = *line_of({chain[frame]});
      line.live = std::max(line.live, live);
    }
  }
}

void LineTally::add_constants(const PtxBody& body) {
  for (const Mention& read : body.constant_reads) {
    LineActivity* line =
        line_of(body.kernel ? read.chain : called_from(read.chain, body.mangled, {}));
    if (line != nullptr) add_once(line->constants, readable(read.mangled).name);
  }
}

bool LineTally::add_constants(const ControlFlow& flow, const std::vector<Variable>& variables) {
  bool all_named = true;
  const std::vector<SourceChain> call_sites = routine_call_sites(flow);
  for (Index i = 0; i < flow.code().instructions.size(); ++i) {
    const auto address = constant_address(flow.code().instructions[i]);
    const auto name = address ? variable_at(*address, variables) : std::nullopt;
    LineActivity* line = name ? line_of(chain_in_section(flow, call_sites, i)) : nullptr;
    if (name && line != nullptr) add_once(line->constants, *name);
    all_named &= !address || name;
  }
  return all_named;
}

void LineTally::add_rows(const std::vector<WhereRow>& rows, Size LineActivity::* figure) {
  for (const WhereRow& row : rows) {
    if (row.at.empty()) continue;
    line_of({{row.at.front(), row.functions.empty() ? "" : row.functions.front()}})->*figure +=
        row.amount;
  }
}

std::vector<LineActivity> LineTally::lines() const {
  std::vector<LineActivity> lines;
  for (const auto& [at, line] : lines_) {
    std::ranges::sort(lines.emplace_back(line).memory, {}, &Accesses::space);
  }
  return lines;
}

std::vector<LineActivity> with_source(const std::vector<LineActivity>& lines,
                                      const LineReader& line_at) {
  constexpr Size longest_gap = 12;
  constexpr Size margin = 2;
  constexpr Size tab_width = 4;
  constexpr std::size_t longest_text = 160;
  std::vector<LineActivity> all;
  const auto add = [&](LineActivity line) {
    if (const auto text = line_at(line.at)) {
      line.text = start_of(trim(*text), longest_text);
      for (const char c : text->substr(0, text->find_first_not_of(" \t")))
        line.indent += c == '\t' ? tab_width : 1;
    }
    all.push_back(std::move(line));
  };
  const auto add_plain = [&](const std::string& file, Size first, Size end) {
    for (Size number = first; number < end && line_at({file, number}); ++number) {
      LineActivity plain;
      plain.at = {file, number};
      add(std::move(plain));
    }
  };
  bool goes_on = false;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    const std::string& file = line->at.file;
    const Size number = line->at.line.value_or(0);
    if (!goes_on) add_plain(file, std::max(number, margin + 1) - margin, number);
    add(*line);
    const auto next = std::next(line);
    goes_on = next != lines.end() && next->at.file == file && next->at.line <= number + longest_gap;
    add_plain(file, number + 1, goes_on ? next->at.line.value_or(0) : number + 1 + margin);
  }
  return all;
}

bool is_double_precision(const Instruction& instruction) {
  constexpr auto operations =
      std::to_array<std::string_view>({"DADD", "DMUL", "DFMA", "DSETP", "DSET", "DMNMX", "DMMA"});
  return std::ranges::count(operations, instruction.operation()) != 0 ||
         contains(instruction.opcode, ".F64") || contains(instruction.opcode, "64H");
}

}  // namespace cuda_budget
