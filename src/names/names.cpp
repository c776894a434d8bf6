#include "names/names.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "names/brackets.hpp"
#include "names/clang_names.hpp"
#include "names/demangle.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

constexpr auto none = std::string_view::npos;

/// Only function templates are mangled with their return type.
std::string_view without_return_type(std::string_view name) {
  constexpr std::string_view keyword = "operator";
  const std::string top = top_level_of(name);
  // The name of an operator may hold spaces.
  std::size_t end = top.find(keyword);
  while (end != none &&
         ((end > 0 && is_name_char(top[end - 1])) || is_name_char(top[end + keyword.size()])))
    end = top.find(keyword, end + 1);
  std::size_t start = 0;
  for (auto space = top.find(' '); space < end; space = top.find(' ', space + 1)) {
    if (!name.substr(space).starts_with(" const::")) start = space + 1;
  }
  return name.substr(start);
}

/// `stage(float)::scratch` gives `stage::scratch`.
std::string without_enclosing_parameters(std::string_view name) {
  const std::vector<std::string_view> parts = split_top_level(name, "::");
  std::string result;
  for (std::string_view scope : std::span(parts).first(parts.size() - 1)) {
    if (scope.ends_with(") const")) scope.remove_suffix(6);
    if (!scope.ends_with(anonymous_namespace)) take_last_brackets(scope, "()");
    result.append(scope).append("::");
  }
  return result.append(parts.back());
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
  const std::string_view signature = take_last_brackets(name, "()");
  if (name.empty()) return {std::string(signature), ""};
  if (!signature.empty()) name = without_return_type(name);
  return {contains(name, ")::") || contains(name, " const::") ? without_enclosing_parameters(name)
                                                              : std::string(name),
          std::string(signature)};
}

Words parameter_types(std::string_view signature) {
  if (signature.size() <= 2) return {};
  const auto types = split_top_level(signature.substr(1, signature.size() - 2), ",");
  return {types.begin(), types.end()};
}

std::string without_template_arguments(std::string_view name) {
  const std::string top = top_level_of(name);
  std::string result;
  for (std::size_t start = 0; start < top.size();) {
    const std::size_t open = top.find('<', start);
    result += name.substr(start, open - start);
    start = std::min(top.find('>', open), top.size()) + 1;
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
