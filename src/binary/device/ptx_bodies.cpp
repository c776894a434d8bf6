// The compiler gives each function one `.local` array, its depot, and names no variable in it. But
// it reaches each variable through `add %rd, %SPL, OFFSET` (or `%SP`, for a generic address), so
// neighbouring offsets give the sizes. What then happens to each address tells why the variable
// could not stay in registers.
#include "binary/device/ptx_bodies.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "names/names.hpp"
#include "support/limits.hpp"

namespace cuda_budget {
namespace {

/// The maths library's helper for large arguments of sin, cos and tan.
constexpr std::string_view argument_reduction = "__internal_trig_reduction";

bool is_frame_base(std::string_view word) { return word == "%SP" || word == "%SPL"; }

std::string_view operation_of(const PtxStatement& statement) {
  return statement.opcode.substr(0, statement.opcode.find('.', 1));
}

std::string_view operand(const PtxStatement& statement, std::size_t index) {
  return index < statement.operands.size() ? statement.operands[index] : std::string_view{};
}

/// The place of the first operand that is `mark`, or the number of operands.
std::size_t place_of_bracket(const PtxStatement& statement, std::string_view bracket) {
  return static_cast<std::size_t>(std::ranges::find(statement.operands, bracket) -
                                  statement.operands.begin());
}

/// What a register holds, as far as it matters here.
struct Held {
  std::optional<Size> slot;   ///< It holds an address in the variable at this offset.
  std::string_view symbol;    ///< It holds an address in this variable or parameter.
  std::string_view argument;  ///< It holds a value that was loaded from this parameter.
  /// The statement that made the address depend on a value that is known only at run time.
  const PtxStatement* computed = nullptr;
};

class BodyReader {
 public:
  BodyReader(const PtxOutline& outline, const PtxDefinition& function)
      : constants_(outline.constants.begin(), outline.constants.end()),
        code_(statements_of(outline, function)) {
    body_.mangled = function.mangled;
    body_.kernel = function.kernel;
    body_.attributes = attributes_of(function);
    if (code_.chains.size() > 1 && !code_.chains[1].empty()) {
      body_.starts_at = code_.chains[1].back().at;
    }
  }

  PtxBody read() && {
    for (const PtxStatement& statement : code_.statements) read_statement(statement);
    if (body_.frame > 0) slots_.try_emplace(0);
    for (auto slot = slots_.begin(); slot != slots_.end() && slot->first < body_.frame; ++slot) {
      const auto next = std::next(slot);
      slot->second.offset = slot->first;
      slot->second.bytes =
          std::min(next == slots_.end() ? body_.frame : next->first, body_.frame) - slot->first;
      if (body_.mangled.starts_with(argument_reduction)) slot->second.kind = RowKind::maths;
      body_.slots.push_back(std::move(slot->second));
    }
    return std::move(body_);
  }

 private:
  [[nodiscard]] const SourceChain& chain_of(const PtxStatement& statement) const {
    return code_.chains[statement.chain];
  }

  [[nodiscard]] Held held_by(std::string_view word) const {
    if (const auto found = held_.find(word); found != held_.end()) return found->second;
    const bool is_symbol = !word.empty() && is_name_char(word.front()) && !is_digit(word.front());
    return is_symbol ? Held{{}, word, {}, nullptr} : Held{};
  }

  void read_statement(const PtxStatement& statement) {
    const std::string_view operation = operation_of(statement);
    const auto keep_first = [&](std::optional<SourceChain>& first) {
      if (!first) first = chain_of(statement);
    };
    if (operation == ".local") {
      const auto bytes = parse_number(operand(statement, place_of_bracket(statement, "[") + 1));
      body_.frame += std::min(bytes.value_or(0), limits::declared_bytes);
    } else if (operation == "ld" || operation == "ldu") {
      read_load(statement);
    } else if (operation == "st") {
      read_store(statement);
    } else if (operation == "call") {
      read_call(statement);
    } else if (operation == "setmaxnreg") {
      keep_first(body_.setmaxnreg);
    } else if (statement.opcode.starts_with("wgmma.mma_async")) {
      keep_first(body_.wgmma);
    } else if (operation == ".pragma" && contains(operand(statement, 0), "enable_smem_spilling")) {
      keep_first(body_.spills_to_shared);
    } else if (operation == "add" || operation == "sub" || operation == "or" ||
               operation == "mov" || operation == "cvta" || operation == "cvt" ||
               operation == "selp" || operation == "mad") {
      read_arithmetic(statement, operation);
    }
  }

  void read_arithmetic(const PtxStatement& statement, std::string_view operation) {
    const std::string_view target = operand(statement, 0);
    if (!target.starts_with('%') || is_frame_base(target)) return;
    if (is_frame_base(operand(statement, 1))) {
      const Size offset = parse_number(operand(statement, 2)).value_or(0);
      slots_.try_emplace(offset);
      held_[target] = {offset, {}, {}, nullptr};
      return;
    }
    std::optional<Held> result;
    std::size_t registers = 0;
    for (std::size_t i = 1; i < statement.operands.size(); ++i) {
      const Held source = held_by(statement.operands[i]);
      if (!result && (source.slot || !source.symbol.empty())) result = source;
      if (statement.operands[i].starts_with('%')) ++registers;
    }
    if (!result) return;
    if (registers > 1) result->computed = &statement;
    // A register that gets a second address in one variable is a pointer that a loop moves along.
    if (result->slot && operation != "cvta" && held_by(target).slot == result->slot) {
      result->computed = &statement;
      explain_slot(*result->slot, RowKind::indexed, statement);
    }
    held_[target] = *result;
  }

  /// Returns what the statement's address is in, and notes an access to a variable of the frame.
  Held access(const PtxStatement& statement) {
    const std::size_t open = place_of_bracket(statement, "[");
    Held address = held_by(operand(statement, open + 1));
    if (is_frame_base(operand(statement, open + 1))) {
      // Unoptimised code also reaches variables and their members directly, as `[%SP+8]`.
      const Size offset = parse_number(operand(statement, open + 3)).value_or(0);
      const auto after = slots_.upper_bound(offset);
      address.slot = after == slots_.begin() ? 0 : std::prev(after)->first;
    }
    if (!address.slot) return address;
    FrameSlot& slot = slots_[*address.slot];
    if (slot.first_use.empty()) slot.first_use = chain_of(statement);
    if (address.computed != nullptr) {
      const bool has_line = address.computed->chain > 1 && !chain_of(*address.computed).empty();
      explain_slot(*address.slot, RowKind::indexed, has_line ? *address.computed : statement);
    }
    return address;
  }

  /// The first reason that is found for a variable stands.
  void explain_slot(Size offset, RowKind kind, const PtxStatement& statement) {
    FrameSlot& slot = slots_[offset];
    if (slot.first_use.empty()) slot.first_use = chain_of(statement);
    // The loops that the compiler writes to copy or clear a variable have no line of their own.
    if (kind == RowKind::indexed && (statement.chain <= 1 || chain_of(statement).empty())) return;
    if (slot.kind == RowKind::variable) slot.kind = kind;
    if (slot.because.empty()) slot.because = chain_of(statement);
  }

  void read_load(const PtxStatement& statement) {
    const Held address = access(statement);
    if (constants_.contains(address.symbol)) {
      body_.constant_reads.push_back({std::string(address.symbol), chain_of(statement)});
    }
    // sin, cos and tan reduce a large argument by multiplying it with this table, into an array.
    if (address.symbol.starts_with("__cudart_i2opi")) reducing_argument_ = true;
    if (!body_.kernel || !address.symbol.starts_with(body_.mangled + "_param_")) return;
    for (std::size_t i = 0; i < place_of_bracket(statement, "["); ++i) {
      if (statement.operands[i].starts_with('%')) {
        held_[statement.operands[i]] = {{}, {}, address.symbol, nullptr};
      }
    }
  }

  void read_store(const PtxStatement& statement) {
    const Held address = access(statement);
    const std::size_t first_value = place_of_bracket(statement, "]") + 1;
    for (std::size_t i = first_value; i < statement.operands.size(); ++i) {
      const Held value = held_by(statement.operands[i]);
      if (value.slot && contains(statement.opcode, ".param")) {
        passed_.emplace_back(*value.slot, address.symbol);
      } else if (value.slot) {
        explain_slot(*value.slot, RowKind::address_taken, statement);
      }
      // The compiler copies an argument before the kernel's first statement, or in a loop that has
      // no line.
      if (address.slot && !value.argument.empty() &&
          (statement.chain <= 1 || chain_of(statement).empty())) {
        FrameSlot& slot = slots_[*address.slot];
        slot.argument =
            parse_number(value.argument.substr(value.argument.rfind('_') + 1)).value_or(0) + 1;
        slot.kind = RowKind::argument_copy;
      }
    }
    if (address.slot && std::exchange(reducing_argument_, false)) {
      slots_[*address.slot].kind = RowKind::maths;
    }
  }

  /// Reads `call (result), callee, (arguments)`, in which the result is optional.
  void read_call(const PtxStatement& statement) {
    const std::string_view callee =
        operand(statement, operand(statement, 0) == "(" ? place_of_bracket(statement, ")") + 1 : 0);
    const std::string name(callee.starts_with('%') ? "" : callee);
    body_.calls.push_back({name, chain_of(statement)});
    for (const auto& [offset, parameter] : std::exchange(passed_, {})) {
      FrameSlot& slot = slots_[offset];
      if (slot.callee.empty()) slot.callee = name;
      explain_slot(offset, RowKind::address_taken, statement);
      if (name == "vprintf" && parameter == "param1") {
        slot.kind = RowKind::printf_buffer;
      } else if (name.starts_with(argument_reduction)) {
        slot.kind = RowKind::maths;
      }
    }
  }

  std::set<std::string_view> constants_;
  PtxStatements code_;
  PtxBody body_;
  std::map<Size, FrameSlot> slots_;
  std::unordered_map<std::string_view, Held> held_;
  /// The variables whose addresses the next call gets, each with the parameter that passes it.
  std::vector<std::pair<Size, std::string_view>> passed_;
  bool reducing_argument_ = false;
};

}  // namespace

std::vector<PtxBody> read_bodies(const PtxOutline& outline, const PtxDefinition& function) {
  std::map<std::string_view, const PtxDefinition*> unread;
  for (const PtxDefinition& other : outline.functions) unread[other.mangled] = &other;
  unread.erase(function.mangled);
  std::vector<const PtxDefinition*> queue{&function};
  std::vector<PtxBody> bodies;
  while (bodies.size() < queue.size()) {
    bodies.push_back(BodyReader(outline, *queue[bodies.size()]).read());
    for (const Mention& call : bodies.back().calls) {
      if (const auto callee = unread.extract(call.mangled)) queue.push_back(callee.mapped());
    }
  }
  return bodies;
}

}  // namespace cuda_budget
