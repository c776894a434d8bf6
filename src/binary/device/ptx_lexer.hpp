#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace cuda_budget {

/// Cuts PTX into words (`ld.const.f32`, `.align`, `%r1`, `16`), strings and single marks.
/// It is all inline because it sees every byte of PTX in a build.
class PtxLexer {
 public:
  explicit PtxLexer(std::string_view text) : text_(text.substr(0, text.find('\0'))) { take(); }

  /// Empty at the end of the text.
  [[nodiscard]] std::string_view peek() const { return next_; }
  [[nodiscard]] bool done() const { return next_.empty(); }

  std::string_view take() {
    const std::string_view taken = next_;
    skip_blanks();
    std::size_t end = at_;
    while (end < text_.size() && is_word_char(text_[end])) ++end;
    if (end == at_ && end < text_.size()) {
      end = text_[end] == '"' ? after("\"", end + 1) : end + 1;
    }
    next_ = text_.substr(at_, end - at_);
    at_ = end;
    return taken;
  }

  bool take_if(std::string_view token) {
    if (next_ != token) return false;
    take();
    return true;
  }

  /// Takes the next token, and any registers, numbers and punctuation after it other than braces.
  /// Those are most of a function's body, and passing over them is far quicker than cutting them
  /// up.
  void skip_to_name_or_brace() {
    const std::string_view text = text_;
    std::size_t at = at_;
    for (unsigned stops = starts_name | is_special; at < text.size(); ++at) {
      const unsigned kind = kind_of(text[at]);
      if ((kind & stops) != 0) break;
      // Within a word, a letter starts no name. This has no branch, since it could not be
      // predicted.
      stops = is_special | (~kind & in_word) * starts_name;
    }
    at_ = at;
    take();
  }

  /// Takes tokens up to the `close` that matches an `open` already taken.
  void skip_group(std::string_view open, std::string_view close) {
    for (std::size_t depth = 1; depth > 0 && !done();) {
      const std::string_view token = take();
      if (token == open) ++depth;
      if (token == close) --depth;
    }
  }

 private:
  static constexpr unsigned in_word = 1;
  static constexpr unsigned starts_name = 2;
  static constexpr unsigned is_special = 4;  ///< A brace, or what may start a string or a comment.

  static unsigned kind_of(char c) {
    static constexpr auto table = [] {
      std::array<std::uint8_t, 256> kinds{};
      for (unsigned i = 0; i < kinds.size(); ++i) {
        const bool is_letter = (i >= 'a' && i <= 'z') || (i >= 'A' && i <= 'Z') || i >= 0x80;
        if (is_letter || i == '_' || i == '$' || i == '.') kinds[i] = in_word | starts_name;
        if ((i >= '0' && i <= '9') || i == '%') kinds[i] = in_word;
        if (i == '{' || i == '}' || i == '"' || i == '/') kinds[i] = is_special;
      }
      return kinds;
    }();
    return table[static_cast<unsigned char>(c)];
  }

  static bool is_word_char(char c) { return (kind_of(c) & in_word) != 0; }

  [[nodiscard]] std::size_t after(std::string_view mark, std::size_t from) const {
    const auto found = text_.find(mark, from);
    return found == std::string_view::npos ? text_.size() : found + mark.size();
  }

  void skip_blanks() {
    while (at_ < text_.size()) {
      const char c = text_[at_];
      if (static_cast<unsigned char>(c) <= ' ') {
        ++at_;
      } else if (c == '/' && text_.substr(at_, 2) == "//") {
        at_ = after("\n", at_);
      } else if (c == '/' && text_.substr(at_, 2) == "/*") {
        at_ = after("*/", at_ + 2);
      } else {
        return;
      }
    }
  }

  std::string_view text_;
  std::string_view next_;
  std::size_t at_ = 0;
};

}  // namespace cuda_budget
