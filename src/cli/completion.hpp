// What a shell may complete a word to. It is read off the parser, so the two cannot differ. Only
// main.cpp includes this, since CLI11 takes long to compile.
#pragma once

#include <string>

#include "cli/cli11.hpp"
#include "model/arch.hpp"
#include "support/text.hpp"

namespace cuda_budget {

/// Returns the values that an option takes, if they can be listed.
inline Words values_of(const CLI::Option& option) {
  Words values;
  const std::string type = option.get_type_name();  // A choice reads `TEXT:{one,other}`.
  if (type == "ARCH") {
    for (const ArchLimits& arch : known_archs()) values.push_back(std::to_string(arch.number));
  } else if (const auto open = type.find('{'); open != std::string::npos) {
    const std::string list = type.substr(open + 1, type.find('}') - open - 1);
    for (const auto value : split(list, ',')) values.emplace_back(value);
  }
  return values;
}

inline Words flags_of(const CLI::App& command) {
  Words flags;
  for (const CLI::Option* option : command.get_options()) {
    if (!option->get_lnames().empty()) flags.push_back("--" + option->get_lnames().front());
  }
  return flags;
}

/// `typed` are the words after the program's name, and the last is the one being completed.
/// Returns nothing where a path or free text belongs.
inline Words completions(const CLI::App& app, Words typed) {
  if (typed.empty()) return {};
  const std::string begun = typed.back();
  typed.pop_back();
  if (!typed.empty() && typed.back() == "=") typed.pop_back();  // bash splits `--format=json`.
  const auto commands = app.get_subcommands([&typed](const CLI::App* command) {
    return typed.empty() || command->get_name() == typed.front();
  });
  Words choices;
  if (typed.empty() && begun.starts_with('-')) {
    choices = flags_of(app);
  } else if (typed.empty()) {
    for (const CLI::App* command : commands) choices.push_back(command->get_name());
  } else if (commands.empty()) {
    return {};
  } else if (begun.starts_with('-')) {
    choices = flags_of(*commands.front());
  } else if (const CLI::Option* option = commands.front()->get_option_no_throw(typed.back())) {
    choices = values_of(*option);
  }
  std::erase_if(choices, [&](const std::string& choice) { return !choice.starts_with(begun); });
  return choices;
}

}  // namespace cuda_budget
