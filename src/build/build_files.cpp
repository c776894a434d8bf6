#include "build/build_files.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/format.h>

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

}  // namespace cuda_budget
