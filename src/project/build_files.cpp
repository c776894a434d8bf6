#include "project/build_files.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/format.h>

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
          replace_all(between(flags, fmt::format("\n{} =", *name), "\n").value_or(""), "$$", "$");
      line.remove_prefix(name->size() + 3);
    } else {
      expanded += '$';
      line.remove_prefix(line.starts_with("$$") ? 2 : 1);
    }
  }
  return expanded.append(line);
}

}  // namespace

std::string cache_value(std::string_view cache, std::string_view name) {
  const auto entry = between(cache, fmt::format("\n{}:", name), "\n").value_or("=");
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

std::optional<RuleOwner> owner_of_rule(std::string_view rule, std::string_view config) {
  const auto kind_end = rule.find("__");
  const std::string_view kind = rule.substr(0, kind_end);
  const bool compiles = kind.ends_with("_COMPILER");
  if (kind_end == std::string_view::npos ||
      !(compiles || kind.ends_with("_LINKER") || kind.ends_with("_DEVICE_LINK")))
    return std::nullopt;
  std::string_view name = rule.substr(kind_end + 2);
  const bool expected = !config.empty() && name.ends_with(fmt::format("_{}", config));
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
        name[i] == '.' ? parse_number(fmt::format("0x{}", name.substr(i + 1, 2))) : std::nullopt;
    owner.target += code ? static_cast<char>(*code) : name[i];
    if (code) i += 2;
  }
  return owner;
}

Words listed_dependencies(std::string_view text) {
  // Make knows backslashes, but no quotes.
  const std::string plain =
      replace_all(replace_all(replace_all(replace_all(text, "\\\n", " "), "$$", "$"), "'", "\\'"),
                  "\"", "\\\"");
  Words words = shell_words(plain);
  const auto is_target = [](const std::string& word) { return word.ends_with(':'); };
  words.erase(words.begin(), std::ranges::find_if(words, is_target));
  std::erase_if(words, is_target);
  return words;
}

}  // namespace cuda_budget
