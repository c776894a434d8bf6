// The functions, loops and local variables of a file as it was written.
//
// This is no C++ parser, and it expands no macro. What it does not understand it leaves out. Every
// edit that rests on it is compiled before it is offered.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "source/edit.hpp"
#include "source/tokens.hpp"

namespace cuda_budget {

/// The tokens from `begin` up to `end`.
struct TokenRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] bool holds(std::size_t token) const { return begin <= token && token < end; }
};

struct WrittenFunction {
  std::size_t start = 0;  ///< Its declaration starts here, with any `template`.
  std::size_t name = 0;
  TokenRange body;         ///< It includes the braces.
  bool is_nested = false;  ///< It is a lambda, or a macro that stands for a loop.
};

struct WrittenLoop {
  TokenRange whole;
  TokenRange header;                   ///< It is empty for `do`.
  std::optional<std::uint64_t> trips;  ///< It is known only for `i = 0; i < 48; ++i` and the like.
};

struct WrittenVariable {
  std::size_t name = 0;
  TokenRange type;  ///< All the variables of one declaration share it.
  TokenRange initialiser;
  TokenRange scope;
  std::string extents;       ///< As in `[8][N]`.
  std::size_t argument = 0;  ///< Which parameter of its function it is. The first is 1.
  bool is_pointer = false;
  bool is_reference = false;
};

/// The tokens point into the text, so this is never copied.
class Outline {
 public:
  Outline(Path file, std::string text);
  Outline(const Outline&) = delete;
  Outline& operator=(const Outline&) = delete;
  ~Outline() = default;

  [[nodiscard]] const Path& file() const { return file_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::size_t size() const { return tokens_.size(); }
  /// These three are in the order of the text.
  [[nodiscard]] const std::vector<WrittenFunction>& functions() const { return functions_; }
  [[nodiscard]] const std::vector<WrittenLoop>& loops() const { return loops_; }
  [[nodiscard]] const std::vector<WrittenVariable>& variables() const { return variables_; }

  /// A token before the first or past the last is empty.
  [[nodiscard]] std::string_view at(std::size_t token) const {
    return token < tokens_.size() ? tokens_[token].text : std::string_view{};
  }
  [[nodiscard]] bool is_name(std::size_t token) const;
  /// Returns the token after this one, or after the brackets that it opens.
  [[nodiscard]] std::size_t after(std::size_t token) const;
  /// Returns the first of the words in the range, or its end.
  [[nodiscard]] std::size_t find(TokenRange range,
                                 std::initializer_list<std::string_view> words) const;
  [[nodiscard]] bool has(TokenRange range, std::initializer_list<std::string_view> words) const {
    return find(range, words) != range.end;
  }
  [[nodiscard]] std::size_t offset_of(std::size_t token) const;
  [[nodiscard]] Location place_of(std::size_t token) const;
  [[nodiscard]] bool spans(TokenRange range, std::uint64_t line) const;
  /// Returns the whole statements of which a part stands on the line.
  [[nodiscard]] TokenRange statements_at(std::uint64_t line) const;
  /// Returns the local variable or parameter that a token names, or null.
  [[nodiscard]] const WrittenVariable* variable_at(std::size_t token) const;

  [[nodiscard]] Edit insertion(std::size_t token, std::string text) const;
  [[nodiscard]] Edit replacement(TokenRange range, std::string text) const;
  /// Returns what stands before a token on its line, if that is only blanks.
  [[nodiscard]] std::optional<std::string_view> indentation_of(std::size_t token) const;
  [[nodiscard]] std::string_view line_end() const;

 private:
  void read_function(std::size_t brace);
  void read_loop(std::size_t keyword);
  void read_declaration(std::size_t start, TokenRange scope, std::size_t argument);
  [[nodiscard]] std::size_t after_type_part(std::size_t token) const;
  [[nodiscard]] std::size_t after_initialiser(std::size_t token) const;
  [[nodiscard]] std::size_t after_statement(std::size_t token, std::size_t depth = 0) const;
  [[nodiscard]] std::size_t start_of_statement(std::size_t token) const;

  Path file_;
  std::string text_;
  std::vector<SourceToken> tokens_;
  std::vector<std::size_t>
      openers_;  ///< For a closing bracket, its opening one. For any other token, itself.
  std::vector<WrittenFunction> functions_;
  std::vector<WrittenLoop> loops_;
  std::vector<WrittenVariable> variables_;
};

}  // namespace cuda_budget
