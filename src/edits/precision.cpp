// A literal such as `1.5` makes its whole expression double, and each double takes two registers.
// Fast maths does without the slow paths of division and of functions such as `sin`.
#include "edits/candidate.hpp"

#include <algorithm>
#include <array>

#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// Returns the end of a literal of type double that starts at `token`. The sign of an exponent
/// splits one into three tokens, and a leading point into two.
std::optional<std::size_t> after_double_literal(const Outline& file, std::size_t token) {
  const std::string word = lower(file.at(token));
  if (word.empty() || !is_digit(word.front()) || word.starts_with("0x")) return std::nullopt;
  const std::size_t end = token + (word.ends_with('e') ? 3 : 1);
  const char last = file.at(end - 1).empty() ? 'f' : file.at(end - 1).back();
  const bool is_real = contains(word, ".") || contains(word, "e") || file.at(token - 1) == ".";
  return is_real && (is_digit(last) || last == '.') ? std::optional(end) : std::nullopt;
}

bool is_double_function(const Outline& file, std::size_t token) {
  constexpr auto names = std::to_array<std::string_view>(
      {"pow", "sqrt", "rsqrt", "cbrt",  "exp",  "exp2", "log", "log2", "log10", "sin",   "cos",
       "tan", "tanh", "atan",  "atan2", "asin", "acos", "erf", "fmax", "fmin",  "floor", "ceil"});
  return is_among(file.at(token), names) && file.at(token + 1) == "(" &&
         file.at(token - 1) != "::" && file.at(token - 1) != ".";
}

}  // namespace

Candidates single_precision(const EditScope& scope) {
  std::map<Location, CodeChange> by_line;
  for (const auto& [file, function] : scope.functions()) {
    // Where the author wrote `double`, it has not crept in.
    const TokenRange whole{function->start, function->body.end};
    if (function->is_nested || file->has(whole, {"double"}) ||
        !file->has(whole, {"float", "float2", "float3", "float4"}))
      continue;
    for (std::size_t i = function->body.begin; i < function->body.end; ++i) {
      const auto end = is_double_function(*file, i) ? i + 1 : after_double_literal(*file, i);
      const Location at = file->place_of(i);
      if (!end || scope.use_of(*file, file->statements_at(at.line.value_or(0))).doubles == 0)
        continue;
      CodeChange& change = by_line
                               .try_emplace(at, CodeChange{"single precision at",
                                                           short_place(*file, i),
                                                           {},
                                                           Effect::changes_results})
                               .first->second;
      change.edits.push_back(
          file->replacement({*end - 1, *end}, std::string(file->at(*end - 1)) + "f"));
      i = *end - 1;
    }
  }
  Candidate all{{}, 0.8};
  for (auto& [at, change] : by_line) all.changes.push_back(std::move(change));
  return {all};
}

Candidates fast_math(const EditScope& scope) {
  if (scope.has_fast_math) return {};
  return {{{{"compiling this file with",
             scope.fast_math_flag,
             {},
             Effect::changes_results,
             {},
             scope.fast_math_flag}},
           0.1}};
}

}  // namespace cuda_budget
