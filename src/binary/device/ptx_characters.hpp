// Searches in the text of PTX. They see every byte of it in a build, so they test 16 at a time.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace cuda_budget::ptx_characters {

/// GCC and Clang apply an operator to each byte of this. A comparison sets all bits or none.
using Block = std::uint8_t __attribute__((vector_size(16)));

inline Block block_at(std::string_view text, std::size_t at) {
  Block block;
  std::memcpy(&block, &text[at], sizeof block);
  return block;
}

/// Returns the place of the first byte that is set, or the size of a block.
template <class Flags>
std::size_t first_set(Flags flags) {
  const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(flags);
  const int bits = halves[0] != 0 ? std::countr_zero(halves[0]) : 64 + std::countr_zero(halves[1]);
  return static_cast<std::size_t>(bits) / 8;
}

inline auto may_start_name(Block c) {
  return ((c | 0x20) - 'a' <= 'z' - 'a') | (c >= 0x80) | (c == '_') | (c == '$') | (c == '.');
}

inline auto belongs_in_word(Block c) { return may_start_name(c) | (c - '0' <= 9) | (c == '%'); }

inline bool belongs_in_word(char c) {
  return belongs_in_word(Block{static_cast<std::uint8_t>(c)})[0] != 0;
}

/// Returns where the word that starts at `at` ends.
inline std::size_t end_of_word(std::string_view text, std::size_t at) {
  for (; at + sizeof(Block) <= text.size(); at += sizeof(Block)) {
    const std::size_t length = first_set(~belongs_in_word(block_at(text, at)));
    if (length < sizeof(Block)) return at + length;
  }
  while (at < text.size() && belongs_in_word(text[at])) ++at;
  return at;
}

/// Passes over what tells nothing in a function's body: registers, numbers, punctuation other than
/// braces, labels, and most operations. It may stop early, but never within a word.
inline std::size_t end_of_plain_code(std::string_view text, const std::size_t start) {
  constexpr std::size_t margin = 3;
  if (start < margin) return start;
  std::size_t at = start;
  for (; at + sizeof(Block) + margin <= text.size(); at += sizeof(Block)) {
    const Block c = block_at(text, at);
    const Block before = block_at(text, at - 1);
    const Block after = block_at(text, at + 1);
    const Block second = block_at(text, at + 2);
    const Block third = block_at(text, at + 3);
    // Compilers write this before an operation. Any other layout is only slower to read.
    const auto is_operation =
        (block_at(text, at - 3) == ';') & (block_at(text, at - 2) == '\n') & (before == '\t');
    // A directive, or what may be `call`, `alloca` or `setmaxnreg`.
    const auto is_notable = (c == '.') | ((c == 'c') & (after == 'a')) |
                            ((c == 'a') & (after == 'l')) | ((c == 's') & (third == 'm'));
    const auto is_label = (c == '$') & (after == 'L') & (second == '_') & (third == '_');
    const auto is_branch = (c == 'b') & (after == 'r') & (second == 'a') & (third == ' ');
    const auto starts_name = may_start_name(c) & ~belongs_in_word(before) & ~is_label & ~is_branch;
    const std::size_t length = first_set((starts_name & (~is_operation | is_notable)) | (c == '{') |
                                         (c == '}') | (c == '"') | (c == '/'));
    if (length < sizeof(Block)) return at + length;
  }
  while (at > start && belongs_in_word(text[at - 1])) --at;
  return at;
}

}  // namespace cuda_budget::ptx_characters
