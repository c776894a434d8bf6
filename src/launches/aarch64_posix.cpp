// The AArch64 part of decoder.hpp.
#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include <capstone/capstone.h>

#include "launches/decoder.hpp"
#include "support/lists.hpp"
#include "support/text.hpp"

namespace cuda_budget {
namespace {

struct ArmRegister {
  Slot slot = slot::none;  ///< There is none for the zero register.
  unsigned size = 0;       ///< It is 0 for a register that is not followed.
  [[nodiscard]] bool is_vector() const { return slot >= slot::first_vector && slot != slot::none; }
};

ArmRegister arm_register(unsigned id) {
  static const auto table = [] {
    std::array<ArmRegister, ARM64_REG_ENDING> registers{};
    for (Slot i = 0; i < 32; ++i) {
      if (i <= 28) registers.at(ARM64_REG_X0 + std::size_t{i}) = {i, 8};
      if (i <= 30) registers.at(ARM64_REG_W0 + std::size_t{i}) = {i, 4};
      unsigned size = 1;
      for (const std::size_t first :
           {ARM64_REG_B0, ARM64_REG_H0, ARM64_REG_S0, ARM64_REG_D0, ARM64_REG_Q0})
        registers.at(first + i) = {slot::low_lane(i), std::exchange(size, size * 2)};
      registers.at(ARM64_REG_V0 + std::size_t{i}) = {slot::low_lane(i), 16};
    }
    registers[ARM64_REG_X29] = {29, 8};
    registers[ARM64_REG_X30] = {30, 8};
    registers[ARM64_REG_SP] = {slot::stack_pointer, 8};
    registers[ARM64_REG_XZR] = {slot::none, 8};
    registers[ARM64_REG_WZR] = {slot::none, 4};
    return registers;
  }();
  return id < table.size() ? table.at(id) : ArmRegister{};
}

Condition arm_condition(arm64_cc code) {
  constexpr std::array codes{ARM64_CC_EQ, ARM64_CC_NE, ARM64_CC_LT, ARM64_CC_GE,
                             ARM64_CC_GT, ARM64_CC_LE, ARM64_CC_LO, ARM64_CC_HS,
                             ARM64_CC_HI, ARM64_CC_LS, ARM64_CC_MI, ARM64_CC_PL};
  return static_cast<Condition>(std::ranges::find(codes, code) - codes.begin());
}

class ArmLifter {
 public:
  explicit ArmLifter(const cs_insn& instruction)
      : detail_(&instruction.detail->arm64),
        operands_(detail_->operands, detail_->op_count),
        name_(instruction.mnemonic),
        text_(instruction.op_str),
        target_(register_at(0)) {}

  std::vector<Operation> lift() && {
    const bool has_vector = std::ranges::any_of(operands_, [](const cs_arm64_op& operand) {
      return operand.type == ARM64_OP_REG && arm_register(operand.reg).is_vector();
    });
    const bool is_known = lift_control() || lift_memory() ||
                          (has_vector ? lift_vector() : lift_arithmetic() || lift_bits());
    if (!is_known) lift_unknown();
    return std::move(operations_);
  }

 private:
  [[nodiscard]] bool is(std::initializer_list<std::string_view> names) const {
    return is_among(name_, names);
  }
  [[nodiscard]] ArmRegister register_at(std::size_t i) const {
    return i < operands_.size() && operands_[i].type == ARM64_OP_REG
               ? arm_register(operands_[i].reg)
               : ArmRegister{};
  }

  void emit(const Operation& operation) { operations_.push_back(operation); }
  /// The first temporary is left for an address, which lasts through a whole instruction.
  Operand compute(Action action, unsigned size, Operand a, Operand b = {}) {
    constexpr unsigned others = slot::count - slot::first_temporary - 1;
    const auto result = static_cast<Slot>(slot::first_temporary + 1 + (temporaries_++ % others));
    emit({action, size, result, a, b});
    return in(result);
  }
  void set(Action action, Operand a, Operand b = {}, Condition condition = Condition::other) {
    if (target_.slot != slot::none) emit({action, target_.size, target_.slot, a, b, condition});
  }

  Operand extended(Operand value, const cs_arm64_op& operand, unsigned size) {
    if (operand.ext != ARM64_EXT_INVALID) {
      const auto kind = static_cast<unsigned>(operand.ext - ARM64_EXT_UXTB);
      value = compute(kind < 4 ? Action::move : Action::sign_extend, 1U << (kind % 4), value);
    }
    if (operand.shift.value == 0) return value;
    Action action = operand.shift.type == ARM64_SFT_LSL ? Action::shift_left : Action::unknown;
    if (operand.shift.type == ARM64_SFT_LSR) action = Action::shift_right;
    if (operand.shift.type == ARM64_SFT_ASR) action = Action::shift_signed;
    return compute(action, size, value, number(operand.shift.value));
  }

  Operand read(std::size_t i) {
    const ArmRegister source = register_at(i);
    if (i < operands_.size() && operands_[i].type == ARM64_OP_IMM)
      return extended(number(operands_[i].imm), operands_[i], 8);
    if (source.size == 0) return compute(Action::unknown, 8, {});
    return extended(in(source.slot), operands_[i],
                    std::min(std::max(source.size, target_.size), 8U));
  }

  bool lift_control() {
    if (is({"nop", "hint", "bti", "paciasp", "autiasp", "prfm", "dmb", "yield"})) return true;
    const std::size_t last = operands_.size() - 1;
    if (is({"ret", "retaa", "brk", "udf"})) {
      emit({name_.starts_with("ret") ? Action::leave : Action::stop});
    } else if (is({"b", "br", "bl", "blr"})) {
      emit({name_.starts_with("bl") ? Action::call : Action::jump, 8, slot::none, read(0)});
    } else if (name_.starts_with("b.")) {
      emit({Action::branch, 8, slot::none, read(0), {}, arm_condition(detail_->cc)});
    } else if (is({"cbz", "cbnz", "tbz", "tbnz"})) {
      const Operand mask =
          number(name_[0] == 't' && last == 2 ? std::uint64_t{1} << (operands_[1].imm & 63)
                                              : ~std::uint64_t{0});
      const Operand tested = name_[0] == 't' ? compute(Action::bit_and, 8, read(0), mask) : read(0);
      emit({Action::branch_zero, name_[0] == 't' ? 8 : target_.size, slot::none, read(last), tested,
            name_.size() == 3 ? Condition::equal : Condition::not_equal});
    } else {
      return false;
    }
    return true;
  }

  /// Leaves the address in the first temporary, and moves the base if the instruction does.
  Operand address_at(std::size_t i) {
    const arm64_op_mem& memory = operands_[i].mem;
    const Slot base = arm_register(memory.base).slot;
    const Operand offset = memory.index == ARM64_REG_INVALID
                               ? number(memory.disp)
                               : extended(in(arm_register(memory.index).slot), operands_[i], 8);
    emit({Action::add, 8, slot::first_temporary, in(base), offset});
    if (base != slot::none && i + 1 < operands_.size()) {
      emit({Action::add, 8, base, in(base), read(i + 1)});
    } else if (base != slot::none && text_.ends_with('!')) {
      emit({Action::move, 8, base, in(slot::first_temporary)});
    }
    return in(slot::first_temporary);
  }

  void transfer(bool loads, const ArmRegister& data, unsigned size, bool is_signed,
                Operand address) {
    for (unsigned lane = 0; lane * 8 < size; ++lane) {
      const auto part = static_cast<Slot>(data.slot == slot::none ? slot::none : data.slot + lane);
      const Operand place = compute(Action::add, 8, address, number(8 * lane));
      if (!loads) {
        emit({Action::store, std::min(size, 8U), slot::none, place, in(part)});
      } else if (part != slot::none) {
        const Operand value = compute(Action::load, std::min(size, 8U), place);
        emit({Action::move, std::min(data.size, 8U), part,
              is_signed ? compute(Action::sign_extend, size, value) : value});
      }
    }
    if (loads && data.is_vector() && size <= 8)
      emit({Action::move, 8, static_cast<Slot>(data.slot + 1), number(0)});
  }

  bool lift_memory() {
    const bool loads = name_.starts_with("ld");
    if (!loads && !name_.starts_with("st")) return false;
    std::string_view rest = name_.substr(2);
    if (rest.starts_with('u')) rest.remove_prefix(1);
    const std::size_t count = rest.starts_with('p') ? 2 : 1;
    if (!is_among(rest,
                  std::to_array<std::string_view>({"r", "rb", "rh", "rsb", "rsh", "rsw", "p"})) ||
        count >= operands_.size() || target_.size == 0)
      return false;
    unsigned size = target_.size;
    if (rest.size() > 1) size = 1U << std::string_view("bhw").find(rest.back());
    const Operand address = operands_[count].type == ARM64_OP_MEM ? address_at(count) : read(count);
    for (std::size_t i = 0; i < count; ++i) {
      transfer(loads, register_at(i), size, rest.size() == 3,
               i == 0 ? address : compute(Action::add, 8, address, number(size)));
    }
    return true;
  }

  bool lift_arithmetic() {
    static const std::unordered_map<std::string_view, Action> actions = {
        {"add", Action::add},        {"sub", Action::subtract},    {"subs", Action::subtract},
        {"mul", Action::multiply},   {"udiv", Action::divide},     {"sdiv", Action::divide_signed},
        {"and", Action::bit_and},    {"orr", Action::bit_or},      {"eor", Action::bit_xor},
        {"lsl", Action::shift_left}, {"lsr", Action::shift_right}, {"asr", Action::shift_signed}};
    if (target_.size == 0) return false;
    const Condition condition = arm_condition(detail_->cc);
    if (const auto found = actions.find(name_); found != actions.end()) {
      if (name_ == "subs") emit({Action::compare, target_.size, slot::none, read(1), read(2)});
      set(found->second, read(1), read(2));
    } else if (is({"mov", "movz", "adr", "adrp"})) {
      set(Action::move, read(1));
    } else if (is({"movn", "mvn"})) {
      set(Action::bit_xor, read(1), number(-1));
    } else if (name_ == "cmp") {
      emit({Action::compare, target_.size, slot::none, read(0), read(1)});
    } else if (is({"madd", "msub"})) {
      set(name_ == "madd" ? Action::add : Action::subtract, read(3),
          compute(Action::multiply, target_.size, read(1), read(2)));
    } else if (name_ == "csel") {
      set(Action::select, read(1), read(2), condition);
    } else if (name_ == "cset") {
      set(Action::select, number(1), number(0), condition);
    } else {
      return false;
    }
    return true;
  }

  bool lift_bits() {
    if (target_.size == 0 || operands_.size() < 2) return false;
    const auto insert = [&](Operand value, std::uint64_t mask) {
      const Operand part = compute(Action::bit_and, 8, value, number(mask));
      set(Action::bit_or, compute(Action::bit_and, 8, read(0), number(~mask)), part);
    };
    if (name_ == "movk") {
      insert(read(1), std::uint64_t{0xffff} << (operands_[1].shift.value % 64));
    } else if (is({"sxtb", "sxth", "sxtw", "uxtb", "uxth", "uxtw"})) {
      set(Action::move, compute(name_[0] == 's' ? Action::sign_extend : Action::move,
                                1U << std::string_view("bhw").find(name_.back()), read(1)));
    } else if (is({"bfi", "bfxil", "ubfx", "ubfiz"}) && operands_.size() == 4) {
      const bool goes_up = is({"bfi", "ubfiz"});
      const auto width = static_cast<unsigned>(std::clamp<std::int64_t>(operands_[3].imm, 1, 64));
      const std::uint64_t mask = ~std::uint64_t{0} >> (64 - width)
                                                          << (goes_up ? operands_[2].imm & 63 : 0);
      const Operand moved =
          compute(goes_up ? Action::shift_left : Action::shift_right, 8, read(1), read(2));
      name_[0] == 'u' ? set(Action::bit_and, moved, number(mask)) : insert(moved, mask);
    } else {
      return false;
    }
    return true;
  }

  bool lift_vector() {
    if (target_.size == 0 || operands_.size() != 2 || contains(text_, "[")) return false;
    const auto set_lanes = [&](Operand low, Operand high) {
      emit({Action::move, 8, static_cast<Slot>(target_.slot + 1), high});
      emit({Action::move, std::min(target_.size, 8U), target_.slot, low});
    };
    const ArmRegister source = register_at(1);
    const bool is_of_words = contains(text_, ".2s") || contains(text_, ".4s");
    const bool is_wide =
        contains(text_, ".4s") || contains(text_, ".2d") || contains(text_, ".16b");
    if (name_ == "fmov" && source.size > 0 && target_.size <= 8) {
      target_.is_vector() ? set_lanes(read(1), number(0)) : set(Action::move, read(1));
    } else if (name_ == "mov" && target_.is_vector() && source.is_vector()) {
      set_lanes(in(source.slot), is_wide ? in(source.slot + 1) : number(0));
    } else if (name_ == "movi" && target_.is_vector() &&
               (text_.ends_with("#0") || text_.ends_with("#0000000000000000"))) {
      set_lanes(number(0), number(0));
    } else if (is({"movi", "dup"}) && target_.is_vector() && is_of_words) {
      const Operand word = compute(Action::move, 4, read(1));
      const Operand pair =
          compute(Action::bit_or, 8, compute(Action::shift_left, 8, word, number(32)), word);
      set_lanes(pair, is_wide ? pair : number(0));
    } else {
      return false;
    }
    return true;
  }

  void lift_unknown() {
    const auto memory = std::ranges::find(operands_, ARM64_OP_MEM, &cs_arm64_op::type);
    const auto registers = static_cast<std::size_t>(memory - operands_.begin());
    if (memory != operands_.end())
      emit({Action::spoil, 8, slot::none, address_at(registers), number(64)});
    const Operand result = in(slot::first_temporary);
    emit({Action::unknown, 8, result.slot});
    for (std::size_t i = 0; i < registers; ++i)
      emit({Action::unknown, 8, result.slot, result, in(register_at(i).slot)});
    const bool only_compares = contains(name_, "cmp") || is({"cmn", "ccmn", "tst"});
    // An access to memory may load each of its registers, or set one to a status.
    const std::size_t written = memory != operands_.end() ? registers : 1;
    for (std::size_t i = 0; i < written && !only_compares; ++i) {
      const ArmRegister target = register_at(i);
      if (target.slot == slot::none) continue;
      emit({Action::move, target.size == 4 ? 4U : 8U, target.slot, result});
      if (target.is_vector()) emit({Action::move, 8, static_cast<Slot>(target.slot + 1), result});
    }
    if (only_compares || detail_->update_flags || name_.ends_with('s') || name_ == "msr")
      emit({Action::lose_flags, 8, slot::none, result});
  }

  const cs_arm64* detail_;
  std::span<const cs_arm64_op> operands_;
  std::string_view name_;
  std::string_view text_;
  ArmRegister target_;
  std::vector<Operation> operations_;
  unsigned temporaries_ = 0;
};

}  // namespace

std::vector<Operation> operations_of_aarch64(const cs_insn& instruction) {
  return ArmLifter(instruction).lift();
}

const Convention& aarch64_convention() {
  static const Convention convention = [] {
    Convention arm{{0, 1, 2, 3, 4, 5, 6, 7}, {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29}};
    for (unsigned vector = 8; vector < 16; ++vector)
      arm.preserved.push_back(slot::low_lane(vector));
    return arm;
  }();
  return convention;
}

}  // namespace cuda_budget
