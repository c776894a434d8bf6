// The x86-64 part of decoder.hpp.
#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include <capstone/capstone.h>

#include "launches/decoder.hpp"
#include "support/lists.hpp"
#include "support/text.hpp"

namespace cuda_budget {
namespace {

constexpr Slot rax = 0;
constexpr Slot rcx = 1;
constexpr Slot rdx = 2;
constexpr Slot rbx = 3;
constexpr Slot rbp = 5;
constexpr Slot rsi = 6;
constexpr Slot rdi = 7;

struct X86Register {
  Slot slot = slot::none;
  bool is_high_byte = false;
  [[nodiscard]] bool is_vector() const { return slot >= slot::first_vector && slot != slot::none; }
};

X86Register x86_register(unsigned id) {
  static const auto table = [] {
    std::array<X86Register, X86_REG_ENDING> registers{};
    const auto name = [&](Slot slot, std::initializer_list<x86_reg> ids) {
      for (const x86_reg each : ids) registers.at(each).slot = slot;
    };
    name(rax, {X86_REG_RAX, X86_REG_EAX, X86_REG_AX, X86_REG_AL, X86_REG_AH});
    name(rcx, {X86_REG_RCX, X86_REG_ECX, X86_REG_CX, X86_REG_CL, X86_REG_CH});
    name(rdx, {X86_REG_RDX, X86_REG_EDX, X86_REG_DX, X86_REG_DL, X86_REG_DH});
    name(rbx, {X86_REG_RBX, X86_REG_EBX, X86_REG_BX, X86_REG_BL, X86_REG_BH});
    name(slot::stack_pointer, {X86_REG_RSP, X86_REG_ESP, X86_REG_SP, X86_REG_SPL});
    name(rbp, {X86_REG_RBP, X86_REG_EBP, X86_REG_BP, X86_REG_BPL});
    name(rsi, {X86_REG_RSI, X86_REG_ESI, X86_REG_SI, X86_REG_SIL});
    name(rdi, {X86_REG_RDI, X86_REG_EDI, X86_REG_DI, X86_REG_DIL});
    for (const x86_reg high : {X86_REG_AH, X86_REG_BH, X86_REG_CH, X86_REG_DH})
      registers.at(high).is_high_byte = true;
    for (unsigned i = 0; i < 8; ++i) {
      for (const unsigned first : {X86_REG_R8, X86_REG_R8D, X86_REG_R8W, X86_REG_R8B})
        registers.at(first + i).slot = static_cast<Slot>(8 + i);
    }
    for (unsigned i = 0; i < 32; ++i) {
      for (const unsigned first : {X86_REG_XMM0, X86_REG_YMM0, X86_REG_ZMM0})
        registers.at(first + i).slot = slot::low_lane(i);
    }
    return registers;
  }();
  return id < table.size() ? table.at(id) : X86Register{};
}

Condition x86_condition(std::string_view suffix) {
  constexpr auto names = std::to_array<std::string_view>(
      {"e", "ne", "l", "ge", "g", "le", "b", "ae", "a", "be", "s", "ns"});
  return static_cast<Condition>(std::ranges::find(names, suffix) - names.begin());
}

class X86Lifter {
 public:
  explicit X86Lifter(const cs_insn& instruction)
      : instruction_(&instruction),
        operands_(instruction.detail->x86.operands, instruction.detail->x86.op_count),
        name_(instruction.mnemonic) {
    for (const std::string_view prefix : {"bnd ", "notrack ", "repz "}) {
      if (name_.starts_with(prefix)) name_.remove_prefix(prefix.size());
    }
    operations_.reserve(4);
  }

  std::vector<Operation> lift() && {
    const bool has_vector = std::ranges::any_of(operands_, [](const cs_x86_op& operand) {
      return operand.type == X86_OP_REG && x86_register(operand.reg).is_vector();
    });
    const bool is_known = has_vector ? lift_vector()
                                     : lift_move() || lift_control() || lift_arithmetic() ||
                                           lift_implicit() || lift_string();
    if (!is_known) lift_unknown();
    return std::move(operations_);
  }

 private:
  [[nodiscard]] bool is(std::initializer_list<std::string_view> names) const {
    return is_among(name_, names);
  }

  void emit(const Operation& operation) { operations_.push_back(operation); }
  /// No instruction needs more than a few of its temporaries at once.
  Operand compute(Action action, unsigned size, Operand a, Operand b = {},
                  Condition condition = Condition::other) {
    const auto result = static_cast<Slot>(slot::first_temporary +
                                          (temporaries_++ % (slot::count - slot::first_temporary)));
    emit({action, size, result, a, b, condition});
    return in(result);
  }

  Operand address_of(const cs_x86_op& operand) {
    const x86_op_mem& memory = operand.mem;
    if (memory.segment == X86_REG_FS || memory.segment == X86_REG_GS)
      return compute(Action::unknown, 8, {});
    if (memory.base == X86_REG_RIP)
      return number(instruction_->address + instruction_->size + static_cast<Address>(memory.disp));
    Operand address = number(memory.disp);
    if (const Slot base = x86_register(memory.base).slot; base != slot::none)
      address = memory.disp == 0 ? in(base) : compute(Action::add, 8, in(base), address);
    if (const X86Register index = x86_register(memory.index); index.slot != slot::none) {
      const Operand scaled =
          compute(index.is_vector() ? Action::unknown : Action::shift_left, 8, in(index.slot),
                  number(std::countr_zero(static_cast<unsigned>(memory.scale))));
      emit({Action::add, 8, scaled.slot, address, scaled});
      address = scaled;
    }
    return address;
  }

  Operand read(const cs_x86_op& operand) {
    if (operand.type == X86_OP_IMM) return number(operand.imm);
    if (operand.type == X86_OP_MEM)
      return compute(Action::load, std::min<unsigned>(operand.size, 8), address_of(operand));
    const X86Register source = x86_register(operand.reg);
    if (source.slot == slot::none) return compute(Action::unknown, 8, {});
    return source.is_high_byte ? compute(Action::shift_right, 2, in(source.slot), number(8))
                               : in(source.slot);
  }

  void write(const cs_x86_op& operand, Operand value) {
    if (operand.type == X86_OP_MEM) {
      emit({Action::store, operand.size, slot::none, address_of(operand), value});
      return;
    }
    const X86Register target = x86_register(operand.reg);
    if (operand.type != X86_OP_REG || target.slot == slot::none) return;
    if (operand.size >= 4) {
      emit({Action::move, operand.size, target.slot, value});
      return;
    }
    // A write to one or two bytes leaves the rest of the register as it is.
    const unsigned shift = target.is_high_byte ? 8 : 0;
    const std::uint64_t mask = (operand.size == 1 ? 0xffU : 0xffffU) << shift;
    const Operand part =
        compute(Action::shift_left, operand.size + (shift / 8), value, number(shift));
    emit({Action::bit_and, 8, target.slot, in(target.slot), number(~mask)});
    emit({Action::bit_or, 8, target.slot, in(target.slot), part});
  }

  void push(Operand value) {
    const Operand kept = compute(Action::move, 8, value);
    emit({Action::subtract, 8, slot::stack_pointer, in(slot::stack_pointer), number(8)});
    emit({Action::store, 8, slot::none, in(slot::stack_pointer), kept});
  }
  Operand pop() {
    const Operand value = compute(Action::load, 8, in(slot::stack_pointer));
    emit({Action::add, 8, slot::stack_pointer, in(slot::stack_pointer), number(8)});
    return value;
  }

  bool lift_move() {
    if (operands_.size() == 1 && is({"push", "pop"})) {
      name_ == "push" ? push(read(operands_[0])) : write(operands_[0], pop());
      return true;
    }
    if (operands_.size() == 1 && name_.starts_with("set")) {
      write(operands_[0],
            compute(Action::select, 1, number(1), number(0), x86_condition(name_.substr(3))));
      return true;
    }
    if (operands_.size() != 2) return false;
    const cs_x86_op& to = operands_[0];
    const cs_x86_op& from = operands_[1];
    if (is({"mov", "movabs"})) {
      write(to, read(from));
    } else if (is({"movzx", "movsx", "movsxd"})) {
      write(to,
            compute(name_ == "movzx" ? Action::move : Action::sign_extend, from.size, read(from)));
    } else if (name_ == "lea") {
      write(to, address_of(from));
    } else if (name_.starts_with("cmov")) {
      write(to,
            compute(Action::select, to.size, read(from), read(to), x86_condition(name_.substr(4))));
    } else {
      return false;
    }
    return true;
  }

  bool lift_control() {
    if (is({"nop", "endbr64", "pause", "vzeroupper"}) || name_.starts_with("prefetch")) return true;
    if (is({"ret", "ud2", "hlt", "int3"})) {
      emit({name_ == "ret" ? Action::leave : Action::stop});
    } else if (operands_.size() == 1 && is({"call", "jmp"})) {
      emit({name_ == "call" ? Action::call : Action::jump, 8, slot::none, read(operands_[0])});
    } else if (operands_.size() == 1 && (name_.starts_with('j') || name_.starts_with("loop"))) {
      if (name_.starts_with("loop")) emit({Action::unknown, 8, rcx, in(rcx)});
      emit({Action::branch, 8, slot::none, read(operands_[0]), {}, x86_condition(name_.substr(1))});
    } else {
      return false;
    }
    return true;
  }

  bool lift_arithmetic() {
    static const std::unordered_map<std::string_view, Action> actions = {
        {"add", Action::add},        {"inc", Action::add},         {"sub", Action::subtract},
        {"dec", Action::subtract},   {"cmp", Action::subtract},    {"imul", Action::multiply},
        {"and", Action::bit_and},    {"test", Action::bit_and},    {"or", Action::bit_or},
        {"bts", Action::bit_or},     {"xor", Action::bit_xor},     {"shl", Action::shift_left},
        {"sal", Action::shift_left}, {"shr", Action::shift_right}, {"sar", Action::shift_signed}};
    const auto found = actions.find(name_);
    if (found == actions.end() || operands_.empty() || (name_ == "imul" && operands_.size() == 1) ||
        (name_ == "bts" && operands_.back().type != X86_OP_IMM))
      return false;
    const unsigned size = operands_[0].size;
    Operand a = read(operands_[operands_.size() == 3 ? 1 : 0]);
    Operand b = operands_.size() == 1 ? number(1) : read(operands_.back());
    if (name_ == "bts") b = number(std::uint64_t{1} << (b.constant % 64));
    if (is({"xor", "sub"}) && a.slot == b.slot) a = b = number(0);
    if (is({"sub", "cmp"})) emit({Action::compare, size, slot::none, a, b});
    if (name_ == "cmp") return true;
    const bool tests_itself = name_ == "test" && a.slot == b.slot;
    const Operand result = tests_itself ? a : compute(found->second, size, a, b);
    if (is({"and", "or", "xor", "test"})) {
      emit({Action::compare, size, slot::none, result, number(0)});
    } else if (name_ != "sub") {
      emit({Action::lose_flags, size, slot::none, result});
    }
    if (name_ != "test") write(operands_[0], result);
    return true;
  }

  /// These name no operand for some of what they change.
  bool lift_implicit() {
    if (name_ == "leave") {
      emit({Action::move, 8, slot::stack_pointer, in(rbp)});
      emit({Action::move, 8, rbp, pop()});
    } else if (name_ == "cdqe") {
      emit({Action::sign_extend, 4, rax, in(rax)});
    } else if (is({"cdq", "cqo"})) {
      emit({Action::shift_signed, name_ == "cdq" ? 4U : 8U, rdx, in(rax),
            number(name_ == "cdq" ? 31 : 63)});
    } else if (is({"div", "idiv"}) && operands_.size() == 1 && operands_[0].size >= 4) {
      // Compilers divide a number of twice the width only through their library.
      const unsigned size = operands_[0].size;
      const Operand divisor = compute(Action::move, size, read(operands_[0]));
      const Operand quotient =
          compute(name_ == "div" ? Action::divide : Action::divide_signed, size, in(rax), divisor);
      emit({Action::subtract, size, rdx, in(rax),
            compute(Action::multiply, size, quotient, divisor)});
      emit({Action::move, size, rax, quotient});
      emit({Action::lose_flags, size, slot::none, quotient});
    } else {
      return false;
    }
    return true;
  }

  bool lift_string() {
    const bool repeats = name_.starts_with("rep");
    if (operands_.empty() ||
        (!repeats && !name_.starts_with("stos") && !is({"movsb", "movsw", "movsd", "movsq"})))
      return false;
    const Operand bytes =
        compute(Action::multiply, 8, repeats ? in(rcx) : number(1), number(operands_[0].size));
    if (contains(name_, "stos")) {
      emit({Action::fill, operands_[0].size, rax, in(rdi), bytes});
    } else if (contains(name_, "movs")) {
      emit({Action::spoil, 8, slot::none, in(rdi), bytes});
    }
    for (const Slot changed : {rdi, rsi}) emit({Action::unknown, 8, changed, number(0)});
    if (repeats) emit({Action::unknown, 8, rcx, in(rcx)});
    if (!contains(name_, "stos") && !contains(name_, "movs")) emit({Action::lose_flags});
    return true;
  }

  /// Returns the two lanes of a vector register or of 16 bytes of memory.
  std::pair<Operand, Operand> lanes_of(const cs_x86_op& operand) {
    if (operand.type == X86_OP_REG) {
      const Slot low = x86_register(operand.reg).slot;
      return {compute(Action::move, 8, in(low)), compute(Action::move, 8, in(low + 1))};
    }
    const Operand address = address_of(operand);
    const Operand low = compute(Action::load, 8, address);
    return {low, compute(Action::load, 8, compute(Action::add, 8, address, number(8)))};
  }

  void set_lanes(const cs_x86_op& operand, const std::pair<Operand, Operand>& lanes) {
    if (operand.type == X86_OP_REG) {
      const Slot low = x86_register(operand.reg).slot;
      emit({Action::move, 8, static_cast<Slot>(low + 1), lanes.second});
      emit({Action::move, 8, low, lanes.first});
      return;
    }
    const Operand address = address_of(operand);
    emit({Action::store, 8, slot::none, address, lanes.first});
    emit({Action::store, 8, slot::none, compute(Action::add, 8, address, number(8)), lanes.second});
  }

  bool lift_vector() {
    const bool is_avx = name_.starts_with('v');
    if (is_avx) name_.remove_prefix(1);
    const auto is_vector = [](const cs_x86_op& operand) {
      return operand.type == X86_OP_REG && x86_register(operand.reg).is_vector();
    };
    const auto is_plain = [&](const cs_x86_op& operand) {
      return operand.size <= 16 &&
             (operand.type != X86_OP_REG || x86_register(operand.reg).slot != slot::none);
    };
    if (operands_.size() < 2 || !std::ranges::all_of(operands_, is_plain)) return false;
    const cs_x86_op& to = operands_[0];
    const cs_x86_op& from = operands_.back();
    const cs_x86_op& other = operands_[operands_.size() - 2];
    if (is({"movaps", "movups", "movapd", "movupd", "movdqa", "movdqu"})) {
      set_lanes(to, lanes_of(from));
    } else if (is({"pxor", "xorps", "xorpd"}) && is_vector(from) && from.reg == other.reg) {
      set_lanes(to, {number(0), number(0)});
    } else if (is({"punpcklqdq", "movlhps", "unpcklpd", "movhps"}) && is_vector(to) &&
               is_vector(other)) {
      const Operand high = compute(Action::move, 8, read(from));
      set_lanes(to, {compute(Action::move, 8, read(other)), high});
    } else if (is({"movd", "movq"}) ||
               (is({"movss", "movsd"}) && !(is_vector(to) && is_vector(from))) ||
               (name_ == "movlps" && !is_vector(to))) {
      const unsigned size = is({"movd", "movss"}) ? 4 : 8;
      const Operand value = compute(Action::move, std::min<unsigned>(size, from.size), read(from));
      is_vector(to) ? set_lanes(to, {value, number(0)}) : write(to, value);
    } else if (name_ == "punpckldq" && is_vector(from) && is_vector(other)) {
      const Operand high = compute(Action::shift_left, 8, read(from), number(32));
      const Operand low = compute(Action::bit_or, 8, compute(Action::move, 4, read(other)), high);
      set_lanes(to, {low, compute(Action::unknown, 8, read(other), read(from))});
    } else {
      return false;
    }
    return true;
  }

  /// Capstone is often wrong about which operands are written, so the first is taken to be.
  void lift_unknown() {
    const Operand result = compute(Action::unknown, 8, {});
    const auto with_result = [&](const auto& step) {
      step();
      temporaries_ = 1;
    };
    for (const cs_x86_op& operand : operands_)
      with_result([&] { emit({Action::unknown, 8, result.slot, result, read(operand)}); });
    const bool only_compares = contains(name_, "comis") || is({"bt", "ptest"});
    const bool writes_two = contains(name_, "xchg") || contains(name_, "xadd") || name_ == "mulx";
    const std::size_t written =
        only_compares ? 0 : std::min<std::size_t>(operands_.size(), writes_two ? 2 : 1);
    for (const cs_x86_op& operand : operands_.first(written)) {
      if (operand.type == X86_OP_MEM) {
        // The operand of an instruction that saves the processor's state has no size.
        const bool saves_state = contains(name_, "save") || contains(name_, "stenv");
        with_result([&] {
          emit({Action::spoil, 8, slot::none, address_of(operand),
                saves_state ? result : number(operand.size)});
        });
      } else if (operand.type == X86_OP_REG) {
        lose(x86_register(operand.reg), result, operand.size == 4 ? 4 : 8);
      }
    }
    const cs_detail& detail = *instruction_->detail;
    for (const std::uint16_t id : std::span(detail.regs_write, detail.regs_write_count))
      lose(x86_register(id), result, 8);
    if (contains(name_, "cmpxchg") || name_ == "syscall") lose({rax}, result, 8);
    emit({Action::lose_flags, 8, slot::none, result});
  }

  void lose(const X86Register& target, Operand result, unsigned size) {
    if (target.slot == slot::none) return;
    emit({Action::move, size, target.slot, result});
    if (target.is_vector()) emit({Action::move, 8, static_cast<Slot>(target.slot + 1), result});
  }

  const cs_insn* instruction_;
  std::span<const cs_x86_op> operands_;
  std::string_view name_;
  std::vector<Operation> operations_;
  unsigned temporaries_ = 0;
};

}  // namespace

std::vector<Operation> operations_of_x86(const cs_insn& instruction) {
  return X86Lifter(instruction).lift();
}

const Convention& x86_convention() {
  static const Convention convention{
      {rdi, rsi, rdx, rcx, 8, 9}, {rbx, rbp, 12, 13, 14, 15}, rax, 8};
  return convention;
}

}  // namespace cuda_budget
