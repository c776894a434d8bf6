#pragma once

#include <string_view>

#include "binary/device/ptx_characters.hpp"

namespace cuda_budget {

/// Cuts PTX into words (`ld.const.f32`, `.align`, `%r1`, `16`), strings and punctuation.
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
    std::size_t end = ptx_characters::end_of_word(text_, at_);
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

  /// Takes the next token, and passes over plain instructions, which are most of a function's body.
  void skip_plain_instructions() {
    at_ = ptx_characters::end_of_plain_code(text_, at_);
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
  [[nodiscard]] std::size_t after(std::string_view ending, std::size_t from) const {
    const auto found = text_.find(ending, from);
    return found == std::string_view::npos ? text_.size() : found + ending.size();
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
