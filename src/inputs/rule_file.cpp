#include "inputs/rule_file.hpp"

#include <algorithm>

#include <toml++/toml.h>

#include "support/error.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

std::string key_for(std::string_view keyword) { return replace_all(lower(keyword), "_", "-"); }

std::vector<std::pair<std::string_view, Arity>> keywords() {
  std::vector<std::pair<std::string_view, Arity>> all;
  for (const ResourceInfo& resource : resources())
    all.emplace_back(resource.keyword, arity_of(resource));
  for (const Modifier& modifier : modifiers()) all.emplace_back(modifier.keyword, modifier.arity);
  return all;
}

class RuleFileReader {
 public:
  explicit RuleFileReader(Path file) : file_(std::move(file)) {}

  [[nodiscard]] std::vector<Rule> read(std::string_view text) const {
    toml::table whole;
    try {
      whole = toml::parse(text);
    } catch (const toml::parse_error& error) {
      refuse(error.source(), std::string(error.description()));
    }
    const toml::table* own =
        file_.filename() == "pyproject.toml" ? whole["tool"]["cuda-budget"].as_table() : &whole;
    std::vector<Rule> rules;
    for (const auto& [key, value] : own != nullptr ? *own : none_) {
      if (key != "rule")
        refuse(key.source(), formatted("\"{}\" stands outside a rule. Start each rule with {}",
                                       key.str(), heading()));
      if (const toml::array* list = value.as_array()) {
        for (const toml::node& each : *list) rules.push_back(rule_in(each));
      } else {
        rules.push_back(rule_in(value));
      }
    }
    if (rules.empty()) fail("{} has no rule. Start each with {}", file_.string(), heading());
    return rules;
  }

 private:
  [[nodiscard]] std::string_view heading() const {
    return file_.filename() == "pyproject.toml" ? "[[tool.cuda-budget.rule]]" : "[[rule]]";
  }

  [[noreturn]] void refuse(const toml::source_region& at, const std::string& problem) const {
    fail("{}:{}: {}", file_.string(), at.begin.line, problem);
  }

  [[nodiscard]] std::string word_in(const toml::key& key, const toml::node& value) const {
    if (const auto* number = value.as_integer()) return std::to_string(number->get());
    if (const auto* number = value.as_floating_point()) return formatted("{}", number->get());
    const std::string text = value.value_or(std::string());
    if (text.empty())
      refuse(value.source(),
             formatted("{} takes a number, or a text that is not empty", key.str()));
    return text;
  }

  /// Returns the keyword and its values.
  [[nodiscard]] Words words_of(const toml::key& key, const toml::node& value) const {
    const auto all = keywords();
    const auto found = std::ranges::find(all, key_for(key.str()),
                                         [](const auto& each) { return key_for(each.first); });
    if (found == all.end()) {
      Words known;
      for (const auto& [keyword, arity] : all) known.push_back(key_for(keyword));
      refuse(key.source(),
             formatted("unknown key \"{}\". The keys are {}.", key.str(), join(known, " ")));
    }
    Words words{std::string(found->first)};
    if (found->second == Arity::none) {
      if (!value.is_boolean())
        refuse(value.source(), formatted("{} takes true or false", key.str()));
      return value.value_or(false) ? words : Words{};
    }
    if (const toml::array* list = value.as_array()) {
      if (found->second == Arity::one)
        refuse(value.source(), formatted("{} takes one value, and no list", key.str()));
      for (const toml::node& each : *list) words.push_back(word_in(key, each));
    } else {
      words.push_back(word_in(key, value));
    }
    return words;
  }

  [[nodiscard]] Rule rule_in(const toml::node& node) const {
    const toml::table* table = node.as_table();
    if (table == nullptr)
      refuse(node.source(), formatted("a rule is a table. Start it with {}", heading()));
    Words arguments;
    std::vector<std::pair<Words, toml::source_region>> entries;
    for (const auto& [key, value] : *table) {
      entries.emplace_back(words_of(key, value), key.source());
      append(arguments, entries.back().first);
    }
    try {
      Rule rule = parse_rule(arguments);
      rule.at = Location{file_.string(), node.source().begin.line};
      if (rule.baseline) rule.baseline = resolve(*rule.baseline, file_.parent_path());
      return rule;
    } catch (const Error& error) {
      // The grammar speaks of keywords, and starts with the one that is wrong or else quotes its
      // value.
      const std::string problem = error.what();
      auto guilty = std::ranges::find_if(entries, [&](const auto& entry) {
        return !entry.first.empty() && problem.starts_with(entry.first.front() + " ");
      });
      if (guilty == entries.end()) {
        guilty = std::ranges::find_if(entries, [&](const auto& entry) {
          return std::ranges::any_of(entry.first, [&](const std::string& word) {
            return problem.starts_with('"' + word + '"');
          });
        });
      }
      refuse(guilty != entries.end() ? guilty->second : node.source(), in_words_of_file(problem));
    }
  }

  static std::string in_words_of_file(const std::string& problem) {
    Words words;
    for (const std::string_view word : split(problem, ' '))
      words.push_back(is_keyword(word) ? key_for(word) : std::string(word));
    return replace_all(join(words, " "), "same call", "same rule");
  }

  Path file_;
  toml::table none_;
};

}  // namespace

std::optional<Path> find_rule_file(const Path& folder) {
  const Path top = work_tree_of(folder).value_or(folder);
  for (Path each = folder;; each = each.parent_path()) {
    if (is_file(each / "cuda-budget.toml")) return each / "cuda-budget.toml";
    Path project = each / "pyproject.toml";
    if (is_file(project) &&
        contains(replace_all(read_file(project), "\"", ""), "[tool.cuda-budget"))
      return project;
    if (each == top || !each.has_relative_path()) return std::nullopt;
  }
}

std::vector<Rule> parse_rule_file(std::string_view text, const Path& file) {
  return RuleFileReader(file).read(text);
}

std::string rule_as_toml(const Words& call) {
  std::string text = "[[rule]]\n";
  const auto all = keywords();
  for (auto word = call.begin(); word != call.end();) {
    const auto end = std::find_if(word + 1, call.end(), is_keyword);
    Words values;
    for (auto value = word + 1; value != end; ++value) {
      const bool is_number = std::ranges::all_of(*value, is_digit);
      values.push_back(
          is_number ? *value
                    : '"' + replace_all(replace_all(*value, "\\", "\\\\"), "\"", "\\\"") + '"');
    }
    const bool is_list = is_among(std::pair(std::string_view(*word), Arity::several), all);
    if (values.empty()) values = {"true"};
    text += formatted("{} = {}\n", key_for(*word),
                      is_list ? "[" + join(values, ", ") + "]" : values[0]);
    word = end;
  }
  return text;
}

}  // namespace cuda_budget
