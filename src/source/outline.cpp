#include "source/outline.hpp"

#include <algorithm>
#include <numeric>

#include "source/declarations.hpp"
#include "support/lists.hpp"
#include "support/text.hpp"

namespace cuda_budget {
namespace {

bool is_any_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return is_among(word, words);
}

bool starts_no_declaration(std::string_view word) {
  return is_any_of(word, {"return", "else", "goto", "using", "typedef", "case", "default", "delete",
                          "throw", "if", "for", "while", "do", "switch", "catch", "asm",
                          "namespace", "constexpr", "template"});
}

}  // namespace

Outline::Outline(Path file, std::string text)
    : file_(std::move(file)),
      text_(std::move(text)),
      tokens_(tokenise(text_).tokens),
      openers_(tokens_.size()) {
  for (std::size_t i = tokens_.size(); i-- > 0;) openers_[i] = openers_[tokens_[i].partner] = i;
  std::vector<std::size_t> blocks;
  std::size_t function_end = 0;
  for (std::size_t i = 0; i < tokens_.size(); ++i) {
    if (at(i) == "{") {
      blocks.push_back(i);
      read_function(i);
      if (!functions_.empty() && functions_.back().body.begin == i) {
        functions_.back().is_nested = i < function_end;
        function_end = std::max(function_end, after(i));
      }
    }
    if (at(i) == "}" && !blocks.empty()) blocks.pop_back();
    if (i >= function_end || blocks.empty()) continue;
    if (is_any_of(at(i), {"for", "while", "do"})) read_loop(i);
    if (is_any_of(at(i), {";", "{", "}"})) read_declaration(i + 1, {i, after(blocks.back())}, 0);
  }
  std::ranges::stable_sort(variables_, {}, &WrittenVariable::name);
}

bool Outline::is_name(std::size_t token) const {
  const std::string_view word = at(token);
  return !word.empty() && is_name_char(word.front()) && !is_digit(word.front()) &&
         !word.ends_with('"');
}

std::size_t Outline::after(std::size_t token) const {
  return (token < tokens_.size() ? tokens_[token].partner : token) + 1;
}

std::size_t Outline::find(TokenRange range, std::initializer_list<std::string_view> words) const {
  while (range.begin < range.end && !is_among(at(range.begin), words)) ++range.begin;
  return std::min(range.begin, range.end);
}

std::size_t Outline::offset_of(std::size_t token) const {
  return token < tokens_.size() ? static_cast<std::size_t>(at(token).data() - text_.data())
                                : text_.size();
}

Location Outline::place_of(std::size_t token) const {
  return {file_.string(), tokens_.at(std::min(token, tokens_.size() - 1)).line};
}

bool Outline::spans(TokenRange range, std::uint64_t line) const {
  return range.begin < std::min(range.end, tokens_.size()) && tokens_[range.begin].line <= line &&
         line <= tokens_[std::min(range.end, tokens_.size()) - 1].line;
}

std::size_t Outline::start_of_statement(std::size_t token) const {
  while (token > 0 && !is_any_of(at(token - 1), {";", "{", "}"})) token = openers_[token - 1];
  return token;
}

TokenRange Outline::statements_at(std::uint64_t line) const {
  const auto first = static_cast<std::size_t>(
      std::ranges::lower_bound(tokens_, line, {}, &SourceToken::line) - tokens_.begin());
  auto end = static_cast<std::size_t>(
      std::ranges::upper_bound(tokens_, line, {}, &SourceToken::line) - tokens_.begin());
  if (first >= end) return {};
  // The line of a loop's header holds nothing of the body below it.
  const bool is_header = std::ranges::any_of(
      loops_, [&](const WrittenLoop& loop) { return loop.header.end + 1 == end; });
  while (!is_header && end < tokens_.size() && !is_any_of(at(end - 1), {";", "{", "}"})) ++end;
  return {start_of_statement(first), end};
}

const WrittenVariable* Outline::variable_at(std::size_t token) const {
  const bool is_member = at(token - 1) == "." || at(token - 1) == "::" ||
                         (at(token - 1) == ">" && at(token - 2) == "-");
  if (!is_name(token) || is_member) return nullptr;
  for (auto each = std::ranges::upper_bound(variables_, token, {}, &WrittenVariable::name);
       each != variables_.begin();) {
    --each;
    if (each->scope.holds(token) && at(each->name) == at(token)) return &*each;
  }
  return nullptr;
}

Edit Outline::insertion(std::size_t token, std::string text) const {
  return {file_, offset_of(token), offset_of(token), std::move(text)};
}

Edit Outline::replacement(TokenRange range, std::string text) const {
  return {file_, offset_of(range.begin), offset_of(range.end - 1) + at(range.end - 1).size(),
          std::move(text)};
}

std::optional<std::string_view> Outline::indentation_of(std::size_t token) const {
  std::string_view before = std::string_view(text_).substr(0, offset_of(token));
  before.remove_prefix(before.rfind('\n') + 1);
  return trim(before).empty() ? std::optional(before) : std::nullopt;
}

std::string_view Outline::line_end() const { return contains(text_, "\r\n") ? "\r\n" : "\n"; }

void Outline::read_function(std::size_t brace) {
  const std::size_t start = start_of_statement(brace);
  // The parameters are the last brackets before any initialisers of a constructor.
  std::size_t open = 0;
  for (std::size_t i = start; i < brace && (open == 0 || at(i) != ":");) {
    const bool is_parameters = at(i) == "(" && after(i) <= brace;
    if (is_parameters && !is_specifier(at(i - 1))) open = i;
    if (at(i) == "=" && at(i - 1) != "operator" && at(i - 2) != "operator") open = 0;
    i = after(i) <= brace ? after(i) : i + 1;
  }
  if (open == 0 || is_any_of(at(brace - 1), {",", "("})) return;
  std::size_t name = open - 1;
  if (at(name) == ">") {
    while (name > start && at(name) != "<") --name;
    name -= name > start ? 1 : 0;
  }
  if (starts_no_declaration(at(name)) || is_any_of(at(name - 1), {"struct", "class"})) return;
  functions_.push_back({start, name, {brace, after(brace)}});
  std::size_t argument = 0;
  int angles = 0;
  for (std::size_t i = open; i + 1 < after(open); i = i == open ? i + 1 : after(i)) {
    angles += static_cast<int>(at(i) == "<") - static_cast<int>(at(i) == ">");
    if (i == open || (at(i) == "," && angles <= 0))
      read_declaration(i + 1, {open, after(brace)}, ++argument);
  }
}

void Outline::read_loop(std::size_t keyword) {
  WrittenLoop loop{{keyword, after_statement(keyword)}, {}, {}};
  if (at(keyword) != "do") {
    // This also passes over the `while` that ends a `do`.
    if (at(keyword + 1) != "(" || at(after(keyword + 1)) == ";") return;
    loop.header = {keyword + 2, after(keyword + 1) - 1};
    read_declaration(loop.header.begin, loop.whole, 0);
    const std::size_t first = find(loop.header, {";"});
    const bool counts_up = at(first - 2) == "=" && at(first - 1) == "0" && at(first + 2) == "<" &&
                           at(first + 4) == ";" && loop.header.end == first + 8 &&
                           at(first + 6) == "+";
    if (counts_up) loop.trips = parse_number(at(first + 3));
  }
  loops_.push_back(loop);
}

/// Returns the token itself if it can be no part of a type.
std::size_t Outline::after_type_part(std::size_t token) const {
  if (at(token) == "<") {
    int depth = 0;
    for (std::size_t i = token; !is_any_of(at(i), {"", ";", "{", "}", ")"}); i = after(i)) {
      depth += static_cast<int>(at(i) == "<") - static_cast<int>(at(i) == ">");
      if (depth == 0) return i + 1;
    }
    return token;
  }
  if (at(token + 1) == "(" && (is_specifier(at(token)) || at(token) == "__align__"))
    return after(token + 1);
  return is_name(token) || at(token) == "::" ? token + 1 : token;
}

std::size_t Outline::after_initialiser(std::size_t token) const {
  while (!is_any_of(at(token), {"", ";", ",", ")", "}"}))
    token = is_name(token - 1) && at(token) == "<" ? std::max(after_type_part(token), token + 1)
                                                   : after(token);
  return token;
}

void Outline::read_declaration(std::size_t start, TokenRange scope, std::size_t argument) {
  if (!is_name(start) || starts_no_declaration(at(start))) return;
  std::size_t i = start;
  while (after_type_part(i) != i) i = after_type_part(i);
  // With no `*` or `&` after them, the last of those words was the variable's name.
  if (!is_any_of(at(i), {"*", "&"}) && !(at(i) == "(" && at(i + 1) == "&" && at(after(i)) == "["))
    --i;
  if (i == start || at(i - 1) == "::") return;
  for (const TokenRange type{start, i};; ++i) {
    WrittenVariable variable{0, type, {}, scope, {}, argument};
    const bool in_brackets = at(i) == "(";
    for (;
         is_any_of(at(i), {"*", "&", "("}) || (is_name(i) && (is_name(i + 1) || at(i + 1) == "*"));
         ++i) {
      variable.is_pointer |= at(i) == "*";
      variable.is_reference |= at(i) == "&";
    }
    variable.name = i;
    i += in_brackets ? 2 : 1;
    const std::size_t extents = i;
    while (at(i) == "[") i = after(i);
    if (!is_name(variable.name) ||
        !is_any_of(at(i), {"=", ";", ",", "(", "{", ":", argument > 0 ? ")" : ";"}))
      return;
    for (std::size_t part = extents; part < i; ++part) variable.extents += at(part);
    variable.initialiser.begin = i;
    variable.initialiser.end = i = after_initialiser(i);
    variables_.push_back(std::move(variable));
    if (at(i) != "," || argument > 0) return;
  }
}

std::size_t Outline::after_statement(std::size_t token, std::size_t depth) const {
  constexpr std::size_t deepest = 64;
  const std::string_view word = at(token);
  if (word == "{") return after(token);
  if (word == "do" && depth < deepest) return after(after_statement(token + 1, depth + 1) + 1) + 1;
  // A macro such as UNROLL may stand before a loop.
  if (is_name(token) && at(token + 1) == "for" && depth < deepest)
    return after_statement(token + 1, depth + 1);
  if (is_any_of(word, {"for", "while", "if", "switch", "_Pragma"}) && depth < deepest) {
    const std::size_t end =
        after_statement(after(token + (at(token + 1) == "(" ? 1 : 2)), depth + 1);
    return word == "if" && at(end) == "else" ? after_statement(end + 1, depth + 1) : end;
  }
  while (!is_any_of(at(token), {"", ";", "}"})) token = after(token);
  return at(token) == ";" ? token + 1 : token;
}

}  // namespace cuda_budget
