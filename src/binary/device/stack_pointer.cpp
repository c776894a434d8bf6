#include "binary/device/stack_pointer.hpp"

#include "binary/bytes.hpp"

// The stack pointer is R1. A frame of fixed size takes an immediate from it, and alloca() takes a
// register. The tests hold this against ptxas, on each generation that has an encoding below.

namespace cuda_budget {
namespace {

/// Before sm_70 an instruction is 8 bytes, and every fourth word only schedules the others.
bool has_narrow_subtraction(std::string_view code) {
  constexpr std::uint64_t operation_and_registers = 0xffff'0000'0000'ffff;
  constexpr std::uint64_t r1_less_a_register = 0x5c11'0000'0000'0101;
  for (std::size_t at = 0; at + 8 <= code.size(); at += 8) {
    if (at % 32 != 0 &&
        (load<std::uint64_t>(code, at, "code") & operation_and_registers) == r1_less_a_register)
      return true;
  }
  return false;
}

/// From sm_70 on an instruction is 16 bytes. Bits 0 to 8 are the operation, bits 9 to 11 the kind
/// of its second operand, byte 2 the destination, and byte 3 the first operand.
bool subtracts_a_register(std::string_view instruction) {
  constexpr unsigned iadd3 = 0x10;
  constexpr unsigned imad = 0x24;
  constexpr unsigned iadd = 0x35;
  constexpr unsigned viadd = 0x36;
  constexpr unsigned immediate = 4;
  constexpr unsigned zero_register = 0xff;
  const unsigned head = load<std::uint16_t>(instruction, 0, "code");
  const unsigned operation = head & 0x1ffU;
  const bool has_immediate = ((head >> 9U) & 7U) == immediate;
  const unsigned first = load<std::uint8_t>(instruction, 3, "code");
  const unsigned third = load<std::uint8_t>(instruction, 8, "code");
  // With the zero register first, IMAD only moves a value.
  if (operation == imad)
    return has_immediate && first != zero_register && third != zero_register &&
           (first == 1 || third == 1);
  const bool has_r1 =
      first == 1 || (!has_immediate && load<std::uint8_t>(instruction, 4, "code") == 1);
  return (operation == iadd3 || operation == iadd || operation == viadd) && !has_immediate &&
         has_r1;
}

}  // namespace

bool takes_stack_at_run_time(std::string_view code, const Arch& arch) {
  if (arch.number < 70) return has_narrow_subtraction(code);
  for (std::size_t at = 0; at + 16 <= code.size(); at += 16) {
    if (code[at + 2] == 1 && subtracts_a_register(code.substr(at, 16))) return true;
  }
  return false;
}

}  // namespace cuda_budget
