#include "budget/written_rule.hpp"

#include "budget/rule.hpp"

namespace cuda_budget {
namespace {

/// Splits a CMake list, but keeps each generator expression whole though it holds semicolons.
Words split_around_expressions(std::string_view list) {
  Words words(1);
  std::size_t depth = 0;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (list.substr(i, 2) == "$<") ++depth;
    if (list[i] == '>' && depth > 0) --depth;
    if (list[i] == ';' && depth == 0) {
      words.emplace_back();
    } else {
      words.back() += list[i];
    }
  }
  return words;
}

}  // namespace

std::optional<std::string> check_written_rule(std::string_view arguments) {
  const Words words = split_around_expressions(arguments);
  const Rule rule = parse_rule(words, RuleStage::as_written);
  if (rule.baseline) return rule.baseline->string();
  const auto expression = arguments.find("$<");
  if (expression != std::string_view::npos && contains(arguments.substr(expression), "BASELINE"))
    return "$<unknown>";
  return std::nullopt;
}

}  // namespace cuda_budget
