#include "project/build_files.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// Values are not searched for further variables: CMake writes none there.
std::string expand_variables(std::string_view line, std::string_view flags) {
  std::string expanded;
  for (auto at = line.find('$'); at != std::string_view::npos; at = line.find('$')) {
    expanded += line.substr(0, at);
    line.remove_prefix(at);
    const auto name = line.starts_with("$(") ? between(line, "$(", ")") : std::nullopt;
    if (name) {
      expanded +=
          replace_all(between(flags, formatted("\n{} =", *name), "\n").value_or(""), "$$", "$");
      line.remove_prefix(name->size() + 3);
    } else {
      expanded += '$';
      line.remove_prefix(line.starts_with("$$") ? 2 : 1);
    }
  }
  return expanded.append(line);
}

/// Splits a line of a Ninja file at its spaces, and takes out the `$` that quotes a character.
Words ninja_words(std::string_view line) {
  Words words(1);
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == ' ') {
      words.emplace_back();
    } else {
      words.back() += line[i] == '$' && i + 1 < line.size() ? line[++i] : line[i];
    }
  }
  return words;
}

/// Returns a phony edge in place of one that runs in every build, and nothing for any other. With
/// no input at all, Ninja would take even a phony edge to be out of date.
std::optional<std::string> as_idle_edge(std::string_view line, const Path& build) {
  if (const auto end = line.find(": VERIFY_GLOBS"); end != std::string_view::npos)
    return formatted("{}: phony || .", line.substr(0, end));
  constexpr std::string_view rule = ": CUSTOM_COMMAND";
  const auto end = line.find(rule);
  if (end == std::string_view::npos) return std::nullopt;
  const Words outputs = ninja_words(line.substr(0, std::min(end, line.find(" | "))));
  const auto exists = [&](const std::string& name) {
    return is_file(build / name) || is_folder(build / name);
  };
  if (std::all_of(outputs.begin() + 1, outputs.end(), exists)) return std::nullopt;
  return formatted("{}: phony{}{}", line.substr(0, end), line.substr(end + rule.size()),
                   contains(line, " || ") ? "" : " || .");
}

}  // namespace

std::string cache_value(std::string_view cache, std::string_view name) {
  const auto entry = between(cache, formatted("\n{}:", name), "\n").value_or("=");
  return std::string(trim(entry.substr(entry.find('=') + 1)));
}

std::vector<Command> split_commands(std::string_view line, Path folder) {
  std::vector<Command> commands;
  Words words = shell_words(line);
  words.emplace_back("&&");
  Words current;
  for (std::string& word : words) {
    if (word != "&&") {
      current.push_back(std::move(word));
    } else if (current.size() == 2 && current.front() == "cd") {
      folder = resolve(std::exchange(current, {}).back(), folder);
    } else if (!current.empty()) {
      commands.push_back({folder, std::exchange(current, {})});
    }
  }
  return commands;
}

std::vector<Command> makefile_compiles(std::string_view rules, std::string_view flags,
                                       const Path& folder) {
  std::vector<Command> compiles;
  for (const auto rule : split(rules, '\n')) {
    if (!rule.starts_with('\t') || !contains(rule, "_FLAGS)")) continue;
    std::ranges::move(split_commands(expand_variables(rule, flags), folder),
                      std::back_inserter(compiles));
  }
  return compiles;
}

std::vector<Command> makefile_nvlink_runs(std::string_view rules, const Path& folder) {
  std::vector<Command> runs;
  std::string_view output;
  for (const auto line : split(rules, '\n')) {
    if (const auto end = line.find(".cubin:");
        end != std::string_view::npos && !line.starts_with('\t'))
      output = line.substr(0, end + std::string_view(".cubin").size());
    if (!line.starts_with('\t') || !contains(line, " -o=$@ ") || !contains(line, " -arch="))
      continue;
    append(runs, split_commands(expand_variables(replace_all(line, "$@", output), {}), folder));
  }
  return runs;
}

std::string makefile_target(std::string_view rules) {
  return std::string(between(rules, "\n# Object files for target ", "\n").value_or(""));
}

std::set<std::string> goals_of_default_build(std::string_view rules) {
  std::map<std::string, Words> needs;
  for (const auto line : split(rules, '\n')) {
    const auto colon = line.find("all: ");
    if (colon != std::string_view::npos && !line.starts_with('\t'))
      append(needs[join(shell_words(line.substr(0, colon + 3)), " ")],
             shell_words(line.substr(colon + 5)));
  }
  std::set<std::string> goals;
  for (Words waiting{"all"}; !waiting.empty();) {
    const std::string goal = std::move(waiting.back());
    waiting.pop_back();
    if (goals.insert(goal).second) append(waiting, needs[goal]);
  }
  return goals;
}

std::optional<RuleOwner> owner_of_rule(std::string_view rule, std::string_view config) {
  const auto kind_end = rule.find("__");
  const std::string_view kind = rule.substr(0, kind_end);
  const bool compiles = kind.ends_with("_COMPILER");
  if (kind_end == std::string_view::npos ||
      !(compiles || kind.ends_with("_LINKER") || kind.ends_with("_DEVICE_LINK")))
    return std::nullopt;
  std::string_view name = rule.substr(kind_end + 2);
  const bool expected = !config.empty() && name.ends_with(formatted("_{}", config));
  const auto config_start = expected ? name.size() - config.size() - 1 : name.rfind('_');
  if (config_start == std::string_view::npos) return std::nullopt;
  RuleOwner owner{{}, std::string(name.substr(config_start + 1))};
  name = name.substr(0, config_start);
  for (const std::string_view scanning : {"_unscanned", "_scanned"}) {
    if (compiles && name.ends_with(scanning)) name.remove_suffix(scanning.size());
  }
  // A character that Ninja does not allow in a name is a dot and two hex digits.
  for (std::size_t i = 0; i < name.size(); ++i) {
    const auto code =
        name[i] == '.' ? parse_number(formatted("0x{}", name.substr(i + 1, 2))) : std::nullopt;
    owner.target += code ? static_cast<char>(*code) : name[i];
    if (code) i += 2;
  }
  return owner;
}

std::string ninja_word(std::string_view path) {
  return replace_all(replace_all(replace_all(path, "$", "$$"), " ", "$ "), ":", "$:");
}

std::string ninja_rules_for_dry_run(const std::string& name, const Path& build) {
  std::string rules;
  bool in_dropped_edge = false;
  const std::string text = read_file(build / name);
  for (const auto line : split(text, '\n')) {
    if (in_dropped_edge && line.starts_with(' ')) continue;
    const auto idle = line.starts_with("build ") ? as_idle_edge(line, build) : std::nullopt;
    in_dropped_edge = idle.has_value();
    if (idle) {
      rules += *idle;
    } else if (line.starts_with("include ")) {
      rules += ninja_rules_for_dry_run(ninja_words(line).at(1), build);
    } else if (line.starts_with("  description = ")) {
      rules += "  description = $out";
    } else if (line.starts_with("  rspfile = ")) {
      rules += "  rspfile = /dev/null";
    } else if (!line.starts_with("default ")) {
      rules += line;
    }
    rules += '\n';
  }
  return rules;
}

MakeQuestion make_question(std::string_view rules) {
  constexpr std::string_view phony = ".PHONY : ";
  MakeQuestion question;
  for (const auto line : split(rules, '\n')) {
    if (line.starts_with(phony))
      append(question.always_made, shell_words(line.substr(phony.size())));
    if (line.starts_with("include ") && line.ends_with("/compiler_depend.make")) continue;
    question.rules.append(line.starts_with('\t') ? "\t:" : line).append("\n");
  }
  return question;
}

}  // namespace cuda_budget
