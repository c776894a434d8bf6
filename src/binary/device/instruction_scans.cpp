#include "binary/device/instruction_scans.hpp"

#include <set>

#include "binary/bytes.hpp"

namespace cuda_budget {
namespace {

constexpr std::size_t instruction_bytes = 16;

/// The lower half of an instruction.
struct Encoding {
  std::uint64_t bits;
  [[nodiscard]] unsigned operation() const { return bits & 0x1ffU; }
  [[nodiscard]] unsigned form() const { return bits & 0xfffU; }
  [[nodiscard]] bool always_runs() const { return ((bits >> 12U) & 0xfU) == 7; }
  [[nodiscard]] unsigned destination() const { return (bits >> 16U) & 0xffU; }
  [[nodiscard]] Size second_operand() const { return bits >> 32U; }
};

Encoding encoding_at(std::string_view code, std::size_t at) {
  return {load<std::uint64_t>(code, at, "code")};
}

/// An allocation counts groups of 32 columns, in a uniform register that a move has just set.
std::optional<Size> columns_allocated_at(std::string_view code, std::size_t at) {
  constexpr unsigned uniform_move = 0x882;
  constexpr std::size_t most_back = 32;
  const Size source = encoding_at(code, at).second_operand() & 0xffU;
  for (std::size_t back = 1; back <= most_back && back * instruction_bytes <= at; ++back) {
    const Encoding earlier = encoding_at(code, at - (back * instruction_bytes));
    const bool may_write_uniform = (earlier.operation() & 0x80U) != 0;
    if (!may_write_uniform || earlier.destination() != source) continue;
    if (earlier.form() == uniform_move && earlier.always_runs())
      return 32 * earlier.second_operand();
    break;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Size> register_counts_set_by(std::string_view code) {
  constexpr unsigned set_registers = 0x9c8;
  std::set<Size> counts;
  for (std::size_t at = 0; at + instruction_bytes <= code.size(); at += instruction_bytes) {
    const Encoding instruction = encoding_at(code, at);
    if (instruction.form() == set_registers) counts.insert(instruction.second_operand() & 0x1ffU);
  }
  return {counts.begin(), counts.end()};
}

std::optional<Size> tensor_columns_in(std::string_view code) {
  constexpr unsigned find_and_set = 0x5e3;
  std::optional<Size> most;
  for (std::size_t at = 0; at + instruction_bytes <= code.size(); at += instruction_bytes) {
    if (encoding_at(code, at).form() != find_and_set) continue;
    const std::optional<Size> columns = columns_allocated_at(code, at);
    if (!columns) return std::nullopt;
    most = std::max(most, columns);
  }
  return most;
}

bool only_traps(std::string_view code, const Arch& arch) {
  constexpr unsigned trap = 0x15c;
  constexpr unsigned branch = 0x147;
  constexpr unsigned last_way_out = 0x150;  // Between these lie jumps, EXIT and RET.
  constexpr std::size_t most_instructions = 128;
  const std::size_t end = std::min(code.size(), most_instructions * instruction_bytes);
  for (std::size_t at = 0; arch.number >= 70 && at + instruction_bytes <= end;
       at += instruction_bytes) {
    const Encoding instruction = encoding_at(code, at);
    if (instruction.operation() == trap && instruction.always_runs()) return true;
    if (instruction.operation() >= branch && instruction.operation() <= last_way_out &&
        instruction.operation() != 0x14e)  // LEPC only reads the address for a call.
      return false;
  }
  return false;
}

}  // namespace cuda_budget
