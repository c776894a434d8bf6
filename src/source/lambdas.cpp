// A lambda's type names the function that holds it and its own parameters, and numbers it among
// that function's lambdas. So the lambda is found by its brackets in that function's body.
#include "source/lambdas.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "model/arch.hpp"
#include "names/brackets.hpp"
#include "names/names.hpp"
#include "source/tokens.hpp"

namespace cuda_budget {
namespace {

constexpr std::string_view lambda_start = "::{lambda(";

struct LambdaName {
  std::string function;  ///< Without its scopes or template arguments.
  Words parameters;
  Size number = 1;  ///< Its place among those with the same parameters.
};

LambdaName parse_lambda_name(std::string_view type) {
  const std::size_t lambda = type.find(lambda_start);
  std::string_view function = type.substr(0, lambda);
  if (function.ends_with(" const")) function.remove_suffix(6);
  take_last_brackets(function, "()");
  take_last_brackets(function, "<>");
  std::size_t start = function.size();
  while (start > 0 && is_name_char(function[start - 1])) --start;
  const std::string_view rest = type.substr(lambda + lambda_start.size() - 1);
  return {std::string(function.substr(start)), parameter_types(rest.substr(0, rest.find('#'))),
          parse_number(between(rest, "#", "}").value_or("")).value_or(1)};
}

bool is_variable_name(std::string_view word) {
  return !word.empty() && is_name_char(word.front()) && !is_digit(word.front());
}

class LambdaFinder {
 public:
  explicit LambdaFinder(std::string_view text) : source_(tokenise(text)) {}

  [[nodiscard]] std::optional<Location> find(const LambdaName& wanted) const {
    std::optional<Location> only;
    for (std::size_t i = 0; i < source_.tokens.size(); ++i) {
      if (at(i) != wanted.function || at(i + 1) != "(") continue;
      const auto body = body_after(partner(i + 1) + 1);
      const auto lambda = body ? choose(lambdas_in(*body), wanted) : std::nullopt;
      if (!body || !lambda) continue;
      if (only) return std::nullopt;  // Several functions have this name.
      const SourceToken& token = source_.tokens[lambda->open];
      only = Location{source_.files[token.file].path, token.line};
      i = partner(*body);
    }
    return only;
  }

 private:
  struct LambdaTokens {
    std::size_t open = 0;  ///< The `[`.
    bool on_device = false;
    Words parameters;
  };

  [[nodiscard]] std::string_view at(std::size_t i) const {
    return i < source_.tokens.size() ? source_.tokens[i].text : std::string_view{};
  }
  [[nodiscard]] std::size_t partner(std::size_t i) const {
    return i < source_.tokens.size() ? source_.tokens[i].partner : i;
  }

  /// The `{` that follows the specifiers from `i` on, if it is a body that follows them.
  [[nodiscard]] std::optional<std::size_t> body_after(std::size_t i) const {
    constexpr std::size_t most_specifiers = 64;
    for (std::size_t seen = 0; at(i) != "{"; i = partner(i) + 1) {
      if (at(i).empty() || contains(";)]}=.", at(i)) || ++seen > most_specifiers)
        return std::nullopt;
    }
    return i;
  }

  /// The lambdas that lie directly in a function's body.
  [[nodiscard]] std::vector<LambdaTokens> lambdas_in(std::size_t function) const {
    std::vector<LambdaTokens> lambdas;
    for (std::size_t i = function + 1; i < partner(function); ++i) {
      const bool subscript = (is_variable_name(at(i - 1)) && at(i - 1) != "return") ||
                             at(i - 1) == ")" || at(i - 1) == "]";
      const auto body = at(i) == "[" && !subscript && at(i + 1) != "[" ? body_after(partner(i) + 1)
                                                                       : std::nullopt;
      if (!body) continue;
      lambdas.push_back(describe(i));
      i = partner(*body);
    }
    return lambdas;
  }

  [[nodiscard]] LambdaTokens describe(std::size_t open) const {
    LambdaTokens lambda{open, false, {}};
    std::size_t i = partner(open) + 1;
    for (; at(i) == "__attribute__"; i = partner(i + 1) + 1)
      lambda.on_device |= at(i + 3) == "device";
    if (at(i) != "(") return lambda;
    std::string parameters;
    for (std::size_t token = i; token <= partner(i); ++token) {
      // A parameter's name is no part of its type.
      const bool is_name = is_variable_name(at(token)) && contains(",)", at(token + 1)) &&
                           !contains("(,::", at(token - 1));
      if (!is_name) parameters += at(token);
    }
    lambda.parameters = parameter_types(parameters);
    return lambda;
  }

  /// Parameters are compared as they are spelled. So a type's alias matches only if the function
  /// has no other lambda that could be meant.
  static std::optional<LambdaTokens> choose(const std::vector<LambdaTokens>& lambdas,
                                            const LambdaName& wanted) {
    const auto spelling = [](const Words& types) {
      return replace_all(replace_all(join(types, ","), "const", ""), " ", "");
    };
    std::map<std::string, std::vector<LambdaTokens>> by_parameters;
    for (const LambdaTokens& lambda : lambdas) {
      if (lambda.parameters.size() != wanted.parameters.size()) continue;
      by_parameters[spelling(lambda.parameters)].push_back(lambda);
    }
    const auto alike = by_parameters.size() == 1 ? by_parameters.begin()
                                                 : by_parameters.find(spelling(wanted.parameters));
    if (alike == by_parameters.end() || wanted.number - 1 >= alike->second.size()) return {};
    const LambdaTokens& lambda = alike->second[wanted.number - 1];
    return lambda.on_device ? std::optional(lambda) : std::nullopt;
  }

  TokenisedSource source_;
};

}  // namespace

bool mentions_lambda(std::string_view type) { return contains(type, lambda_start); }

std::optional<Location> find_lambda(std::string_view preprocessed, std::string_view type) {
  if (!mentions_lambda(type)) return std::nullopt;
  return LambdaFinder(preprocessed).find(parse_lambda_name(type));
}

}  // namespace cuda_budget
