#include "stored/json_tree.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "support/error.hpp"
#include "support/limits.hpp"

namespace cuda_budget {
namespace {

/// Returns the place of the quote that ends the string which opens at `at`.
std::size_t end_of_string(std::string_view text, std::size_t at) {
  for (++at; at < text.size() && text[at] != '"'; ++at) {
    if (text[at] == '\\') ++at;
  }
  return at;
}

/// The library has no limit on depth. Its callback could keep one, but makes a list of objects
/// take quadratic time.
void refuse_deep_nesting(std::string_view text) {
  std::size_t depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') {
      i = end_of_string(text, i);
    } else if (c == '/' && text.substr(i).starts_with("/*")) {
      i = std::min(text.find("*/", i + 2), text.size()) + 1;
    } else if (c == '/') {
      i = std::min(text.find_first_of(std::string_view("\r\n\0", 3), i), text.size());
    } else if ((c == '[' || c == '{') && ++depth > limits::json_depth) {
      fail("it nests deeper than the limit of {}", limits::json_depth);
    } else if ((c == ']' || c == '}') && depth > 0) {
      --depth;
    }
  }
}

std::string why_not_json(std::string_view text, std::string_view from_library) {
  const auto conflict = text.starts_with("<<<<<<<") ? 0 : text.find("\n<<<<<<<");
  if (conflict != std::string_view::npos) {
    return formatted("line {} starts an unresolved merge conflict; keep either side",
                     std::ranges::count(text.substr(0, conflict + 1), '\n') + 1);
  }
  if (text.find('\0') != std::string_view::npos)
    return "not valid JSON: it holds zero bytes, so it is damaged or was not saved as UTF-8";
  return formatted("not valid JSON: {}", from_library.substr(from_library.find("] ") + 2, 300));
}

struct WrongValue : Error {
  WrongValue(const Json& wrong, const std::string& problem) : Error(problem), value(&wrong) {}
  const Json* value;
};

/// Returns the members and entries that lead from `tree` to `value`, each followed by a colon.
std::optional<std::string> way_to(const Json* value, const Json& tree) {
  if (value == &tree) return "";
  std::size_t count = 0;
  for (auto child = tree.begin(); tree.is_structured() && child != tree.end(); ++child) {
    ++count;
    if (const auto rest = way_to(value, *child))
      return (tree.is_object() ? child.key() : formatted("entry {}", count)) + ": " + *rest;
  }
  return std::nullopt;
}

}  // namespace

Json parse_json(std::string_view text) {
  if (text.size() > limits::json_bytes)
    fail("it is larger than the limit of {} bytes for JSON", commas(limits::json_bytes));
  refuse_deep_nesting(text);
  try {
    return Json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    throw Error(why_not_json(text, error.what()));
  }
}

void read_json(std::string_view text, std::string_view name,
               const std::function<void(const Json&)>& read) {
  Json tree;
  try {
    tree = parse_json(text);
    read(tree);
  } catch (const WrongValue& error) {
    fail("{}: {}{}", name, way_to(error.value, tree).value_or(""), error.what());
  } catch (const Error& error) {
    throw error.within(name);
  }
}

void refuse(const Json& value, const std::string& problem) { throw WrongValue(value, problem); }

void refuse_as_not(const Json& value, std::string_view wanted) {
  const std::string found = value.is_structured() ? value.type_name() : value.dump().substr(0, 80);
  refuse(value, formatted("expected {}, not {}", wanted, found));
}

const Json* find_member(const Json& object, std::string_view name) {
  if (!object.is_object()) refuse_as_not(object, "an object");
  const auto& members = object.get_ref<const Json::object_t&>();
  const auto found = members.find(name);
  return found == members.end() ? nullptr : &found->second;
}

const Json& member_of(const Json& object, std::string_view name) {
  const Json* found = find_member(object, name);
  if (found == nullptr) refuse(object, formatted("\"{}\" is missing", name));
  return *found;
}

const Json::array_t& list_in(const Json& value) {
  if (!value.is_array()) refuse_as_not(value, "a list");
  return value.get_ref<const Json::array_t&>();
}

const std::string& text_in(const Json& value) {
  if (!value.is_string()) refuse_as_not(value, "a string");
  return value.get_ref<const std::string&>();
}

double number_in(const Json& value) {
  const double number = value.is_number() ? value.get<double>() : -1;
  if (number < 0 || number > 0x1p53) refuse_as_not(value, "a number of 0 or more");
  return number;
}

Size whole_number_in(const Json& value) {
  const double number = number_in(value);
  if (number != std::floor(number)) refuse_as_not(value, "a whole number");
  return static_cast<Size>(number);
}

Figure figure_in(const Json& value) {
  if (value.is_null()) return {};
  if (value.is_string() && text_in(value) == "unbounded") return {std::nullopt, true};
  return {whole_number_in(value)};
}

Arch arch_in(const Json& value) {
  const auto arch = value.is_string() ? Arch::parse(text_in(value)) : std::nullopt;
  if (!arch) refuse_as_not(value, "an architecture such as \"sm_90\"");
  return *arch;
}

Words strings_under(std::string_view text, const std::vector<std::string_view>& keys) {
  std::set<std::string_view> literals;
  for (const std::string_view key : keys) {
    // A quote inside a string is escaped, so this finds only whole strings.
    const std::string quoted = formatted("\"{}\"", key);
    for (auto at = text.find(quoted); at != std::string_view::npos; at = text.find(quoted, at)) {
      at += quoted.size();
      const auto open = text.find('"', at);
      if (open != std::string_view::npos && trim(text.substr(at, open - at)) == ":")
        literals.insert(text.substr(open, end_of_string(text, open) + 1 - open));
    }
  }
  std::set<std::string> strings;
  for (const std::string_view literal : literals) {
    const Json value = Json::parse(literal, nullptr, /*allow_exceptions=*/false);
    if (value.is_string()) strings.insert(text_in(value));
  }
  return {strings.begin(), strings.end()};
}

}  // namespace cuda_budget
