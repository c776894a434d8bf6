#include "names/clang_names.hpp"

#include <algorithm>

#include "names/demangle.hpp"
#include "names/stable_names.hpp"

namespace cuda_budget {
namespace {

/// PTX allows no dot in a name, so LLVM writes this in its place.
constexpr std::string_view dot = "_$_";

ReadableName demangled_name(std::string_view mangled) {
  return readable_of_demangled(demangle(mangled));
}

/// `__omp_offloading_<device>_<inode>_<function>_l<line>`, and perhaps more. The first two numbers
/// differ between checkouts. The line is written as a lambda's number is, which baselines leave
/// out.
std::optional<ReadableName> readable_target_region(std::string_view rest) {
  for (int number = 0; number < 2; ++number) {
    if (!contains(rest, "_")) return std::nullopt;
    rest.remove_prefix(rest.find('_') + 1);
  }
  for (auto at = rest.rfind("_l"); at != 0 && at != std::string_view::npos;
       at = rest.rfind("_l", at - 1)) {
    const std::string_view tail = rest.substr(at + 2);
    const std::size_t digits = leading_digits(tail);
    if (digits == 0) continue;
    // The kernel's own name ends with the line. Its data and helpers go on.
    std::string part = replace_all(tail.substr(digits), dot, "_");
    part.erase(0, part.find_first_not_of('_'));
    return ReadableName{
        formatted("{}::{{omp target#{}}}{}{}", demangled_name(rest.substr(0, at)).name,
                  tail.substr(0, digits), part.empty() ? "" : "::", part),
        ""};
  }
  return std::nullopt;
}

}  // namespace

std::optional<StaticName> split_clang_static_name(std::string_view mangled) {
  constexpr std::size_t shortest_id = 8;
  // Names are long, and only the last few characters before the id can be its infix.
  const std::size_t digits_start = mangled.find_last_not_of("0123456789abcdef_") + 1;
  for (const std::string_view infix : {"__intern__", "__static__"}) {
    const auto at = mangled.find(infix, digits_start - std::min(digits_start, infix.size()));
    if (at != 0 && at < digits_start && at + infix.size() + shortest_id <= mangled.size())
      return StaticName{mangled.substr(at + infix.size()), mangled.substr(0, at)};
  }
  return std::nullopt;
}

std::optional<ReadableName> readable_clang_name(std::string_view mangled) {
  constexpr std::string_view region = "__omp_offloading_";
  if (mangled.starts_with(region)) return readable_target_region(mangled.substr(region.size()));
  const auto first_dot = contains(mangled, "$") ? mangled.find(dot) : std::string_view::npos;
  if (first_dot == std::string_view::npos) return std::nullopt;
  const std::string_view head = mangled.substr(0, first_dot);
  const std::string_view tail = mangled.substr(first_dot + dot.size());
  if ((head.empty() && tail.starts_with("str")) || head == "__func__" || head == "__FUNCTION__" ||
      head == "__PRETTY_FUNCTION__") {
    return ReadableName{std::string(string_literal), ""};
  }
  // `__const.<function>.<variable>` holds the first values of a local array.
  if (const auto end = tail.find(dot); head == "__const" && end != std::string_view::npos) {
    return ReadableName{formatted("{}::{}", demangled_name(tail.substr(0, end)).name,
                                  replace_all(tail.substr(end + dot.size()), dot, ".")),
                        ""};
  }
  return head.starts_with("_Z") ? std::optional(demangled_name(head)) : std::nullopt;
}

}  // namespace cuda_budget
