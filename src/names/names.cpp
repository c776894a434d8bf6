#include "names/names.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "names/clang_names.hpp"
#include "names/demangle.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

constexpr auto none = std::string_view::npos;

/// Tracks brackets. Angle brackets count only outside round ones, where they cannot be operators.
struct Nesting {
  int round = 0;
  int angle = 0;

  void pass(char c) {
    if (c == '(' || c == '[' || c == '{') ++round;
    if (c == ')' || c == ']' || c == '}') --round;
    if (round == 0 && c == '<') ++angle;
    if (round == 0 && c == '>') --angle;
  }
  [[nodiscard]] bool outside() const { return round == 0 && angle == 0; }
};

/// Where the brackets that close at `close` open.
std::size_t opening_of(std::string_view text, std::size_t close) {
  int depth = 0;
  for (std::size_t i = close + 1; i-- > 0;) {
    if (text[i] == ')') ++depth;
    if (text[i] == '(' && --depth == 0) return i;
  }
  return none;
}

/// Only function templates are mangled with their return type.
std::string_view without_return_type(std::string_view name) {
  Nesting nesting;
  std::size_t start = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (name[i] == 'o' && nesting.outside() && (i == 0 || !is_name_char(name[i - 1])) &&
        name.substr(i).starts_with("operator") && i + 8 < name.size() &&
        !is_name_char(name[i + 8])) {
      break;
    }
    nesting.pass(name[i]);
    if (name[i] == ' ' && nesting.outside() && !name.substr(i).starts_with(" const::")) {
      start = i + 1;
    }
  }
  return name.substr(start);
}

/// `stage(float)::scratch` gives `stage::scratch`.
std::string without_enclosing_parameters(std::string_view name) {
  std::string result;
  Nesting nesting;
  for (std::size_t i = 0; i < name.size(); ++i) {
    result += name[i];
    nesting.pass(name[i]);
    if (name[i] != ')' || !nesting.outside() || result.ends_with(anonymous_namespace)) continue;
    if (name.substr(i + 1).starts_with(" const::")) i += 6;
    if (name.substr(i + 1).starts_with("::")) {
      result.erase(std::min(opening_of(result, result.size() - 1), result.size()));
    }
  }
  return result;
}

}  // namespace

StaticName split_static_name(std::string_view mangled) {
  constexpr std::string_view prefix = "__nv_static_";
  if (mangled.starts_with(prefix)) {
    const std::string_view rest = mangled.substr(prefix.size());
    const auto digits = rest.find('_');
    const auto length = parse_number(rest.substr(0, digits));
    if (digits != none && length && *length < rest.size() && digits + *length + 2 < rest.size()) {
      return {rest.substr(digits + 1, *length), rest.substr(digits + *length + 2)};
    }
  }
  return split_clang_static_name(mangled).value_or(StaticName{{}, mangled});
}

ReadableName readable(std::string_view mangled) {
  // ptxas renames a function's shared variables to `$__<name>__<number>`.
  if (mangled.starts_with("$__") && mangled.rfind("__") > 3) {
    mangled = mangled.substr(3, mangled.rfind("__") - 3);
  }
  if (mangled.starts_with("$str")) return {"(string literal)", ""};
  if (auto made_up = readable_clang_name(mangled)) return std::move(*made_up);
  return readable_of_demangled(demangle(split_static_name(mangled).name));
}

ReadableName readable_of_demangled(std::string_view text) {
  std::string_view name = text;
  for (const std::string_view qualifier : {" &&", " &", " volatile", " const"}) {
    if (name.ends_with(qualifier)) name.remove_suffix(qualifier.size());
  }
  std::string signature;
  if (const auto open = name.ends_with(')') ? opening_of(name, name.size() - 1) : none;
      open != none && open > 0) {
    signature = name.substr(open);
    name = without_return_type(name.substr(0, open));
  }
  return {contains(name, ")::") || contains(name, " const::") ? without_enclosing_parameters(name)
                                                              : std::string(name),
          signature};
}

Words parameter_types(std::string_view signature) {
  if (signature.size() <= 2) return {};
  Words types(1);
  Nesting nesting;
  for (const char c : signature.substr(1, signature.size() - 2)) {
    nesting.pass(c);
    if (c == ',' && nesting.outside()) {
      types.emplace_back();
    } else if (c != ' ' || !types.back().empty()) {
      types.back() += c;
    }
  }
  return types;
}

std::string without_template_arguments(std::string_view name) {
  std::string result;
  Nesting nesting;
  for (const char c : name) {
    const bool was_inside = nesting.angle > 0;
    nesting.pass(c);
    if (!was_inside && nesting.angle == 0) result += c;
  }
  return result;
}

bool is_toolkit_name(std::string_view mangled) {
  constexpr auto prefixes = std::to_array<std::string_view>(
      {"__internal_", "__cuda", "__cr_", "__nv_", "precalc_xorwow_", "mrg32k3aM"});
  const std::string_view name = split_static_name(mangled).name;
  // Clang's unoptimised code keeps a byte for each of these.
  constexpr auto builtins =
      std::to_array<std::string_view>({"threadIdx", "blockIdx", "blockDim", "gridDim"});
  return is_among(name, builtins) ||
         std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

}  // namespace cuda_budget
