#include "names/short_names.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "names/brackets.hpp"
#include "names/libraries.hpp"
#include "names/names.hpp"
#include "names/stable_names.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

constexpr std::size_t checksum_bytes = 9;  // " #" and seven digits.
constexpr int deepest_level = 32;

std::string checksum_ending(std::string_view name) {
  return " #" + checksum(name).substr(0, checksum_bytes - 2);
}

/// A type or a value, as `scopes::name<arguments>suffix`.
struct Term {
  Words scopes;  ///< These have lost their own arguments.
  std::string name;
  std::vector<Term> arguments;
  std::string suffix;
  bool is_lambda = false;
  /// For a lambda, the lambdas and functors among the template arguments of the function that holds
  /// it. A library's launcher wraps the user's lambda in one of its own, and only these tell whose.
  std::vector<Term> wrapped = {};
};

/// A library's kernel runs what comes from outside that library: the user's functor or lambda.
void find_guests(const std::vector<Term>& arguments, const std::string& host,
                 std::vector<const Term*>& guests) {
  constexpr auto built_in = std::to_array<std::string_view>(
      {"bool", "char", "const", "double", "false", "float", "int", "long", "short", "signed",
       "true", "uint", "unsigned", "void"});
  for (const Term& argument : arguments) {
    const std::string& first = argument.scopes.empty() ? argument.name : argument.scopes.front();
    std::string_view word = std::string_view(first).substr(0, first.find_first_of(" *&"));
    while (!word.empty() && is_digit(word.back())) word.remove_suffix(1);  // As in float4.
    const bool is_named =
        !word.empty() &&
        (word.starts_with("(anon") || (is_name_char(word.front()) && !is_digit(word.front())));
    const bool is_foreign = first != host && !is_library_namespace(first) &&
                            !is_among(word, built_in) && !first.starts_with("__");
    if (is_named && is_foreign) {
      guests.push_back(&argument);
    } else {
      find_guests(argument.arguments, host, guests);
      find_guests(argument.wrapped, host, guests);
    }
  }
}

std::vector<Term> wrapped_by(const Term& lambda, const std::vector<Term>& arguments) {
  std::vector<Term> wrapped;
  std::ranges::copy_if(arguments, std::back_inserter(wrapped), &Term::is_lambda);
  if (!wrapped.empty()) return wrapped;
  std::vector<const Term*> guests;
  find_guests(arguments, lambda.scopes.front(), guests);
  for (const Term* guest : guests) wrapped.push_back(*guest);
  return wrapped;
}

std::string_view bare(std::string_view part) { return part.substr(0, part.find_first_of("<(", 1)); }

Term parse_term(std::string_view text, int level) {
  // A function's address is written with its whole signature.
  if (text.starts_with("&(") && text.ends_with(')') && level < deepest_level) {
    return parse_term(readable_of_demangled(text.substr(2, text.size() - 3)).name, level + 1);
  }
  // A cast stands before a number, as in `(Space)2`.
  if (const auto close = text.rfind(')');
      text.starts_with('(') && close != std::string_view::npos &&
      parse_number(text.substr(close + (text.substr(close).starts_with(")-") ? 2 : 1)))) {
    text.remove_prefix(close + 1);
  }
  const std::vector<std::string_view> parts = split_top_level(text, "::");
  Term term;
  std::string_view owner;
  for (std::size_t i = 0; i + 1 < parts.size(); ++i) {
    if (parts[i].starts_with('{') || bare(parts[i]) == "operator") continue;
    owner = parts[i];
    term.scopes.emplace_back(bare(owner));
  }
  const std::string_view last = parts.back();
  const std::string top = top_level_of(last);
  const auto open = top.find('<');
  const auto close = top.find('>', open);
  term.is_lambda = last.starts_with("{lambda");
  if (term.is_lambda) {
    term.name = formatted(
        "lambda{}",
        between(last.substr(std::min(last.rfind('#'), last.size())), "", "}").value_or(""));
    if (!owner.empty() && level < deepest_level)
      term.wrapped = wrapped_by(term, parse_term(owner, level + 1).arguments);
  } else if (close != std::string::npos && open < top.find('(')) {
    term.name = last.substr(0, open);
    term.suffix = level == 0 ? "" : last.substr(close + 1);
    for (const auto argument : split_top_level(last.substr(open + 1, close - open - 1), ",")) {
      term.arguments.push_back(level < deepest_level ? parse_term(argument, level + 1)
                                                     : Term{{}, "...", {}, {}});
    }
  } else {
    term.name = last;
  }
  return term;
}

struct Detail {
  bool own_scopes;
  bool argument_scopes;
  int levels;  ///< How deep arguments are shown.
};

std::string spelled(const Term& term, const Detail& detail) {
  const auto list_of = [&](const std::vector<Term>& terms) {
    Words words;
    for (std::size_t i = 0; i < terms.size() && detail.levels > 0; ++i)
      words.push_back(
          spelled(terms[i], {detail.argument_scopes, detail.argument_scopes, detail.levels - 1}));
    return formatted("<{}>", detail.levels > 0 ? join(words, ", ") : "...");
  };
  // A lambda or a call operator is known only by what it belongs to.
  const bool needs_owner = term.is_lambda || term.name.starts_with("operator");
  std::string text;
  if (!term.scopes.empty() && (detail.own_scopes || needs_owner)) {
    text = detail.own_scopes ? join(term.scopes, "::") : term.scopes.back();
    text += (term.wrapped.empty() || detail.levels <= 0 ? "" : list_of(term.wrapped)) + "::";
  }
  text += term.name;
  return term.arguments.empty() ? text : text + list_of(term.arguments) + term.suffix;
}

void find_innermost_lambdas(const std::vector<Term>& terms, std::vector<const Term*>& lambdas) {
  for (const Term& term : terms) {
    const std::size_t known = lambdas.size();
    find_innermost_lambdas(term.is_lambda ? term.wrapped : term.arguments, lambdas);
    if (term.is_lambda && lambdas.size() == known) lambdas.push_back(&term);
  }
}

std::vector<const Term*> guests_of(const Term& kernel) {
  std::vector<const Term*> guests;
  if (!kernel.scopes.empty()) find_guests(kernel.arguments, kernel.scopes.front(), guests);
  // Code in the launcher's own namespace is told apart by the lambda that all the others wrap.
  if (guests.empty()) find_innermost_lambdas(kernel.arguments, guests);
  return guests;
}

/// Every launch of a library has the same kernel, and differs in the user's functor. So where room
/// is short, the kernel's name is cut and the functor's is kept.
std::string with_guests_only(const Term& kernel, const std::vector<const Term*>& guests,
                             std::size_t width) {
  constexpr std::size_t least_of_own_name = 8;
  std::string list;
  for (const int levels : {deepest_level, 1, 0}) {
    Words names;
    for (const Term* guest : guests) add_once(names, spelled(*guest, {false, false, levels}));
    list = formatted("<..{}..>", join(names, ", "));
    if (kernel.name.size() + list.size() <= width) break;
  }
  if (list.size() + least_of_own_name <= width)
    return without_middle(kernel.name, width - list.size()) + list;
  // Wherever an ordinary name would be shown whole, so is the user's function or functor.
  const Term& guest = *guests.front();
  const std::string& word =
      guest.is_lambda && !guest.scopes.empty() ? guest.scopes.back() : guest.name;
  const bool stays_whole = guests.size() == 1 && word.size() <= longest_ordinary_name &&
                           width + checksum_bytes >= longest_ordinary_name;
  return stays_whole ? list : without_middle(list, width);
}

/// A library's own functor, or the shape of its tiles, comes first among the arguments.
std::string with_first_arguments(Term kernel, std::size_t width) {
  const Detail unscoped{false, false, deepest_level};
  if (kernel.arguments.empty()) return without_middle(spelled(kernel, unscoped), width);
  constexpr std::size_t least_of_arguments = 12;
  kernel.name =
      without_middle(kernel.name, std::max(width, 2 * least_of_arguments) - least_of_arguments);
  return without_middle(spelled(kernel, unscoped), width, 1);
}

bool shows_guests_only(std::string_view wording) {
  return wording.ends_with("..>") && !wording.ends_with("...>");
}

/// What a reader goes by in `shown`, which is a form of `name`: all but the checksum.
std::string wording_of(const std::string& name, const std::string& shown) {
  return shown == name ? shown : shown.substr(0, shown.size() - checksum_bytes);
}

/// This is equal for names that may read alike. Namespaces may be dropped, so they do not count.
std::string likeness_of(const std::string& name, const std::string& shown) {
  const std::string family = family_of(name);
  if (family == name) return wording_of(name, shown);
  const auto scopes_end = family.rfind("::", family.find('<'));
  return scopes_end == std::string::npos ? family : family.substr(scopes_end + 2);
}

}  // namespace

std::string without_middle(std::string_view text, std::size_t width,
                           std::optional<std::size_t> end_bytes) {
  if (text.size() <= width) return std::string(text);
  const auto whole_letter = [&](std::size_t at) {
    while (at > 0 && at < text.size() && continues_letter(text[at])) --at;
    return at;
  };
  const std::size_t kept = width - 3;
  const std::size_t tail = end_bytes.value_or(kept / 4);
  return formatted("{}...{}", text.substr(0, whole_letter(kept - tail)),
                   text.substr(whole_letter(text.size() - tail)));
}

std::string cut_to(std::string_view text, std::size_t width) {
  return text.size() <= width
             ? std::string(text)
             : without_middle(text, width - checksum_bytes) + checksum_ending(text);
}

std::string shortened(std::string_view name, std::size_t width) {
  if (name.size() <= std::max(width, longest_ordinary_name)) return std::string(name);
  const std::size_t room = width - checksum_bytes;
  const Term term = parse_term(without_version_tags(name), 0);
  std::string text;
  const auto fits = [&](const Detail& detail) {
    return (text = spelled(term, detail)).size() <= room;
  };
  if (fits({true, true, deepest_level}) || fits({true, false, deepest_level}) ||
      fits({false, false, deepest_level}))
    return text + checksum_ending(name);
  if (const auto guests = guests_of(term); !guests.empty())
    return with_guests_only(term, guests, room) + checksum_ending(name);
  // An outline tells less than the start of the name does, if it leaves most of the room unused or
  // shows only a wrapper.
  const bool is_outlined = fits({false, false, 3}) || fits({false, false, 2}) ||
                           (term.arguments.size() > 1 && fits({false, false, 1}));
  return (is_outlined && text.size() * 2 > room ? text : with_first_arguments(term, room)) +
         checksum_ending(name);
}

bool is_shown_for(std::string_view printed, std::string_view name, std::string_view signature) {
  const bool has_checksum = printed.size() > checksum_bytes &&
                            printed.substr(printed.size() - checksum_bytes).starts_with(" #");
  // Most that is asked about is a glob or another name, and is not worth the work below.
  const bool is_glob = printed.ends_with('*') || contains(printed, "<*");
  if (!has_checksum && (is_glob || printed.substr(0, 3) != name.substr(0, 3))) return false;
  const Words forms{std::string(name), std::string(name).append(signature),
                    without_version_tags(name), stable_name(name, {}).name};
  return std::ranges::any_of(forms, [&](const std::string& form) {
    return has_checksum ? printed.ends_with(checksum_ending(form)) : printed == form;
  });
}

std::string family_of(std::string_view name) {
  if (!name.ends_with('>') || contains(name, "{lambda")) return std::string(name);
  const Term term = parse_term(name, 0);
  Words guests;
  for (const Term* guest : guests_of(term))
    add_once(guests, guest->name.substr(0, guest->name.find_first_of(" *&")));
  return formatted("{}<*{}{}>", name.substr(0, name.find('<')), join(guests, "*"),
                   guests.empty() ? "" : "*");
}

Words shortened_apart(const Words& names) {
  Words result;
  std::map<std::string, std::vector<std::size_t>> groups;
  for (const std::string& name : names) {
    const std::string& shown = result.emplace_back(shortened(name));
    groups[likeness_of(name, shown)].push_back(result.size() - 1);
  }
  for (const auto& [likeness, members] : groups) {
    std::map<std::string, std::size_t> uses;
    for (const std::size_t i : members) ++uses[wording_of(names[i], result[i])];
    for (const std::size_t width : {104U, 152U, 224U}) {
      if (uses.size() == members.size()) break;
      Words wider;
      std::map<std::string, std::size_t> wider_uses;
      for (const std::size_t i : members)
        ++wider_uses[wording_of(names[i], wider.emplace_back(shortened(names[i], width)))];
      // To spell out only some of those that read alike would not show where they differ.
      bool spares_some = false;
      for (std::size_t i = 0; i < members.size(); ++i) {
        const std::string before = wording_of(names[members[i]], result[members[i]]);
        const std::string after = wording_of(names[members[i]], wider[i]);
        spares_some |= uses[before] > 1 && (after == before || shows_guests_only(after));
      }
      if (spares_some || wider_uses.size() <= uses.size()) continue;
      uses = std::move(wider_uses);
      for (std::size_t i = 0; i < members.size(); ++i) result[members[i]] = std::move(wider[i]);
    }
  }
  return result;
}

}  // namespace cuda_budget
