// Reads the numbers and strings of a DWARF section in order. Every read is bounds-checked.
#pragma once

#include <cstdint>
#include <string_view>

#include "binary/bytes.hpp"

namespace cuda_budget {

class DwarfCursor {
 public:
  explicit DwarfCursor(std::string_view bytes) : rest_(bytes) {}
  [[nodiscard]] bool done() const { return rest_.empty(); }
  [[nodiscard]] std::size_t left() const { return rest_.size(); }

  std::string_view take(std::uint64_t size) {
    const std::string_view taken = slice(rest_, 0, size, "debug information");
    rest_.remove_prefix(size);
    return taken;
  }
  /// Reads a little-endian number of at most eight bytes.
  std::uint64_t fixed(std::uint64_t width) {
    std::uint64_t value = 0;
    std::memcpy(&value, take(width).data(), width);
    return value;
  }
  std::uint64_t leb128() { return variable_width(false); }
  /// A negative number comes back in two's complement, so that adding it subtracts.
  std::uint64_t signed_leb128() { return variable_width(true); }
  std::string_view text() {
    const std::string_view found = string_at(rest_, 0);
    take(found.size() + 1);
    return found;
  }

 private:
  std::uint64_t variable_width(bool is_signed) {
    std::uint64_t value = 0;
    for (std::uint64_t shift = 0;; shift += 7) {
      const std::uint64_t byte = fixed(1);
      if (shift < 64) value |= (byte & 0x7fU) << shift;
      if (byte >= 0x80) continue;
      const bool negative = is_signed && (byte & 0x40U) != 0 && shift + 7 < 64;
      return negative ? value | (~std::uint64_t{0} << (shift + 7)) : value;
    }
  }

  std::string_view rest_;
};

}  // namespace cuda_budget
