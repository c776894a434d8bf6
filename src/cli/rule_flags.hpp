// Each keyword of cuda_budget() as a flag of `check`: DYNAMIC_SMEM is --dynamic-smem. Only main.cpp
// includes this, since CLI11 takes long to compile.
#pragma once

#include <map>
#include <string>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "budget/rule.hpp"
#include "cli/request.hpp"

namespace cuda_budget {

class RuleFlags {
 public:
  explicit RuleFlags(CLI::App& command) {
    for (const ResourceInfo& resource : resources()) {
      const char* type = resource.scale == Scale::bytes ? "SIZE" : "N";
      add(command, resource.keyword, Arity::one, resource.scale == Scale::percent ? "P%" : type,
          fmt::format("Each {}'s {}, at {}", resource.per_kernel() ? "kernel" : "module",
                      resource.noun, resource.at_least ? "least" : "most"));
    }
    for (const Modifier& modifier : modifiers()) {
      if (!modifier.help.empty())
        add(command, modifier.keyword, modifier.arity, modifier.value_name,
            std::string(modifier.help));
    }
  }

  /// Returns the flags that were given, as the arguments of a cuda_budget() call.
  [[nodiscard]] Words arguments(const Request& request) const {
    Words words;
    for (const auto& [keyword, values] : given_) {
      words.push_back(keyword);
      words.insert(words.end(), values.begin(), values.end());
    }
    for (const std::string& glob : request.kernels) words.insert(words.end(), {"KERNELS", glob});
    for (const std::string& arch : request.archs) words.insert(words.end(), {"ARCHS", arch});
    return words;
  }

 private:
  void add(CLI::App& command, std::string_view keyword, Arity arity, std::string_view value_name,
           const std::string& help) {
    const std::string flag = "--" + replace_all(lower(keyword), "_", "-");
    const auto note = [this, name = std::string(keyword)](const Words& values) {
      given_[name] = values;
    };
    if (arity == Arity::none) {
      command.add_flag_callback(flag, [note] { note({}); }, help);
      return;
    }
    CLI::Option* option =
        arity == Arity::one ? command.add_option_function<std::string>(
                                  flag, [note](const std::string& value) { note({value}); }, help)
                            : command.add_option_function<Words>(flag, note, help)->delimiter(',');
    // An unset shell variable must not lift a limit.
    const auto not_empty = [](const std::string& value) {
      return value.empty() ? "needs a value" : "";
    };
    option->type_name(std::string(value_name))->check(not_empty, "");
  }

  std::map<std::string, Words> given_;
};

}  // namespace cuda_budget
