#include "names/stable_names.hpp"

#include <algorithm>
#include <set>

#include "names/demangle.hpp"
#include "names/names.hpp"

namespace cuda_budget {
namespace {

constexpr auto no_place = std::string_view::npos;
constexpr std::string_view outline_start = "<...#";

/// Gives each namespace that varies between builds one fixed name. It cannot be left out, because
/// later parts of a mangled name refer to earlier ones by their position.
std::string with_fixed_namespaces(std::string_view mangled) {
  std::string result;
  while (!mangled.empty()) {
    const std::size_t digits = leading_digits(mangled.substr(0, 3));
    const std::uint64_t length = parse_number(mangled.substr(0, digits)).value_or(0);
    const std::string_view word = mangled.substr(digits, length);
    std::string_view fixed;
    if (is_library_tag(word)) fixed = "_V_000000";
    if (word.starts_with("_INTERNAL_")) fixed = "_INTERNAL_";
    if (word.starts_with("_GLOBAL__N")) fixed = "_GLOBAL__N_1";
    if (word.size() != length) fixed = {};
    result += fixed.empty() ? mangled.substr(0, 1) : formatted("{}{}", fixed.size(), fixed);
    mangled.remove_prefix(fixed.empty() ? 1 : digits + word.size());
  }
  return result;
}

/// A lambda is mangled as `Ul<parameters>E<number>_`. To drop some other number is harmless, since
/// only a checksum is made of the result.
std::string without_mangled_lambda_numbers(std::string_view mangled) {
  const auto first = std::min(mangled.find("Ul"), mangled.size());
  std::string result(mangled.substr(0, first));
  for (std::size_t i = first; i < mangled.size(); ++i) {
    result += mangled[i];
    const std::size_t digits = mangled[i] == 'E' ? leading_digits(mangled.substr(i + 1)) : 0;
    if (mangled.substr(i + 1 + digits).starts_with('_')) i += digits;
  }
  return result;
}

/// A name in outline gets a checksum that tags, file names and lambda numbers do not move.
std::string untagged_name(std::string_view name, std::string_view mangled) {
  if (mangled.empty() || !is_outline(name)) return without_version_tags(name);
  // Without its tags, the name may be short enough to spell.
  const std::string fixed = with_fixed_namespaces(split_static_name(mangled).name);
  std::string again = without_version_tags(readable(fixed).name);
  if (!is_outline(again)) return again;
  return formatted("{}{}{}>", again.substr(0, again.find(outline_start)), outline_start,
                   checksum(without_mangled_lambda_numbers(fixed)));
}

StableName without_lambda_numbers(std::string_view name) {
  StableName result;
  for (auto sign = name.find('#'); sign != no_place; sign = name.find('#')) {
    const std::size_t digits = leading_digits(name.substr(sign + 1));
    const bool is_number = digits > 0 && name.substr(sign + 1 + digits).starts_with('}');
    result.name += name.substr(0, is_number ? sign : sign + 1);
    if (is_number)
      result.numbers.push_back(parse_number(name.substr(sign + 1, digits)).value_or(0));
    name.remove_prefix(sign + 1 + (is_number ? digits : 0));
  }
  result.name += name;
  return result;
}

/// Returns each word once, and leaves out namespaces.
Words distinct_words(std::string_view text) {
  Words words;
  std::set<std::string_view> seen;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    for (end = start; end < text.size() && is_name_char(text[end]);) ++end;
    const std::string_view word = text.substr(start, end - start);
    if (!word.empty() && !text.substr(end).starts_with("::") && seen.insert(word).second)
      words.emplace_back(word);
  }
  return words;
}

/// Template libraries pass their policies first and the user's types last, so the end is kept.
std::string abridged(const std::string& name) {
  constexpr std::size_t longest_whole = 80;
  constexpr std::size_t longest_summary = 56;
  const auto open = name.find('<');
  if (open == no_place || name.size() - open <= longest_whole) return name;
  const Words words = distinct_words(std::string_view(name).substr(open));
  std::string summary;
  for (std::size_t i = words.size(); i-- > 0;) {
    if (summary.size() + words[i].size() < longest_summary) summary.insert(0, words[i] + " ");
  }
  return formatted("{}<{}...#{}>", name.substr(0, open), summary, checksum(name));
}

}  // namespace

bool is_outline(std::string_view name) { return contains(name, outline_start); }

StableName stable_name(std::string_view name, std::string_view mangled) {
  StableName stable = without_lambda_numbers(untagged_name(name, mangled));
  stable.name = abridged(stable.name);
  return stable;
}

std::string stable_signature(std::string_view name, std::string_view signature) {
  return contains(name, "<") ? "" : without_version_tags(signature);
}

std::string stable_symbol_name(std::string_view name) {
  return without_lambda_numbers(without_version_tags(name)).name;
}

std::string checksum_of_code(std::string_view mangled, std::string_view machine_code) {
  // A lambda is `Ul`, within the name of its function, which starts with a further `Z`.
  const bool has_lambda = mangled.find("Ul", mangled.find('Z', 2)) != no_place;
  return has_lambda ? checksum(machine_code).substr(0, 4) : "";
}

}  // namespace cuda_budget
