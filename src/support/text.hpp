// Small, locale-independent string helpers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

namespace cuda_budget {

using Words = std::vector<std::string>;

std::string formatted_from(fmt::string_view format, fmt::format_args args);
/// This is `fmt::format`, but its engine is compiled once and not again in every unit.
template <class... Args>
std::string formatted(fmt::format_string<Args...> format, Args&&... args) {
#if FMT_VERSION < 100000
  return formatted_from(format, fmt::make_format_args(args...));
#else
  return formatted_from(format.get(), fmt::make_format_args(args...));
#endif
}

/// 61440 gives "61,440".
std::string commas(std::uint64_t number);
/// "1 byte", "2,000 bytes".
std::string counted(std::uint64_t number, std::string_view noun);
/// At most one decimal, and none when it would be 0: "37.5%", "50%".
std::string percent(double value);

bool contains(std::string_view text, std::string_view part);
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
/// A character of a C identifier, including `$` and the bytes of non-ASCII letters.
inline bool is_name_char(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}
/// Whether the byte is part of a UTF-8 letter, and not its first.
inline bool continues_letter(char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80; }
std::size_t letters_in(std::string_view text);
/// Returns the start of the text, in whole letters, with "..." if it had more than `bytes`.
std::string start_of(std::string_view text, std::size_t bytes);
std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
/// What lies after the first `open` and before the next `close`.
std::optional<std::string_view> between(std::string_view text, std::string_view open,
                                        std::string_view close);
/// Keeps empty pieces. The views point into `text`.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const Words& words, std::string_view separator);
/// "a, b and 3 more".
std::string list_some(const Words& words, std::size_t most);
/// Appends `word` unless it is there already. For short lists.
void add_once(Words& words, const std::string& word);

/// The whole of `text` as a decimal or 0x number.
std::optional<std::uint64_t> parse_number(std::string_view text);

/// `*` matches any run and `?` any one character. Brackets are literal, as C++ names hold them.
bool glob_matches(std::string_view glob, std::string_view text);

/// Spells out control characters. Names come from users' files, and must not steer the terminal.
std::string printable(std::string_view text);

/// Returns the value of an environment variable, which is empty if the variable is unset.
std::string environment(const char* name);
/// Reads a variable that is off for OFF, 0, NO or FALSE, and on for any other value.
std::optional<bool> switch_in_environment(const char* name);

/// Eight hex digits of CRC-32.
std::string checksum(std::string_view bytes);

}  // namespace cuda_budget
