// The few simple operations into which the instructions of each processor are turned.
#pragma once

#include <cstdint>
#include <vector>

namespace cuda_budget {

/// The registers of both processors, and some for an instruction's own use. A vector register is
/// two of these, for its lowest 128 bits.
using Slot = std::uint8_t;
namespace slot {
constexpr Slot stack_pointer = 31;
constexpr Slot first_vector = 32;
constexpr Slot first_temporary = 96;
constexpr Slot count = 104;
constexpr Slot none = 255;
constexpr Slot low_lane(unsigned vector) { return static_cast<Slot>(first_vector + (2 * vector)); }
}  // namespace slot

struct Operand {
  Slot slot = slot::none;
  std::uint64_t constant = 0;  ///< It holds if there is no slot.
};
inline Operand in(Slot slot) { return {slot}; }
template <class Integer>
Operand number(Integer value) {
  return {slot::none, static_cast<std::uint64_t>(value)};
}

/// Each comes right before its opposite.
enum class Condition : std::uint8_t {
  equal,
  not_equal,
  less,
  not_less,
  greater,
  not_greater,
  below,
  not_below,
  above,
  not_above,
  negative,
  not_negative,
  other,
};

enum class Action : std::uint8_t {
  move,
  sign_extend,  ///< From `size` bytes to all 8.
  add,
  subtract,
  multiply,
  divide,
  divide_signed,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  shift_signed,
  unknown,  ///< The result comes from `a` and `b` in a way that is not followed.
  select,   ///< `a` if the condition holds, and otherwise `b`.
  load,     ///< From the address `a`.
  store,    ///< `b` to the address `a`.
  spoil,    ///< Writes what is not known to `b` bytes at the address `a`.
  fill,     ///< Writes copies of the slot `result` to them.
  compare,  ///< Sets the flags.
  lose_flags,
  branch,       ///< To `a`, if the condition holds.
  branch_zero,  ///< To `a`, if `b` is 0 under the condition `equal`, or is not under `not_equal`.
  jump,
  call,
  leave,  ///< Returns to the caller.
  stop,
};

/// A result of fewer than 8 bytes is extended with zeros.
struct Operation {
  Action action = Action::stop;
  unsigned size = 8;
  Slot result = slot::none;
  Operand a = {};
  Operand b = {};
  Condition condition = Condition::other;
};

struct HostInstruction {
  unsigned length = 0;  ///< It is 0 if the bytes could not be decoded.
  std::vector<Operation> operations;
};

/// The System V calling convention of a processor.
struct Convention {
  std::vector<Slot> arguments;
  std::vector<Slot> preserved;
  Slot result = 0;
  unsigned return_address_bytes = 0;  ///< What a call puts on the stack.
};

}  // namespace cuda_budget
