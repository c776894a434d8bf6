// Each keyword of cuda_budget() as a flag of `check`: DYNAMIC_SMEM is --dynamic-smem. Only main.cpp
// includes this, since CLI11 takes long to compile.
#pragma once

#include <map>
#include <string>

#include "budget/rule.hpp"
#include "cli/cli11.hpp"
#include "cli/request.hpp"

namespace cuda_budget {

class RuleFlags {
 public:
  RuleFlags(CLI::App& command, Request& request) {
    command
        .add_option("--rules", request.rule_file,
                    "A file of rules (default: cuda-budget.toml, if no limit is given)")
        ->check(CLI::Validator(CLI::ExistingFile).description(""))
        ->type_name("FILE");
    for (const ResourceInfo& resource : resources()) {
      if (resource.scale == Scale::gpus) {
        add(command, resource.keyword, arity_of(resource), "ARCH",
            "Every kernel can launch on these GPUs");
        continue;
      }
      const char* type = resource.scale == Scale::bytes ? "SIZE" : "N";
      add(command, resource.keyword, Arity::one, resource.scale == Scale::percent ? "P%" : type,
          resource.of_target
              ? formatted("All the {} that the inputs store, at most", resource.noun)
              : formatted("Each {}'s {}, at {}", resource.per_kernel() ? "kernel" : "module",
                          resource.noun, resource.at_least ? "least" : "most"));
    }
    for (const Modifier& modifier : modifiers()) {
      if (!modifier.help.empty())
        add(command, modifier.keyword, modifier.arity, modifier.value_name,
            std::string(modifier.help));
    }
  }

  /// Returns the flags that were given, as the arguments of cuda_budget() calls. `EXEMPT` lifts the
  /// rules that come before it, so it takes the kernels into a second call.
  [[nodiscard]] std::vector<Words> calls(const Request& request) const {
    if (given_.empty()) return {};
    std::vector<Words> calls(1);
    for (const auto& [keyword, values] : given_) {
      if (keyword == "EXEMPT") continue;
      calls.back().push_back(keyword);
      calls.back().insert(calls.back().end(), values.begin(), values.end());
    }
    for (const std::string& arch : request.archs)
      calls.back().insert(calls.back().end(), {"ARCHS", arch});
    if (given_.contains("EXEMPT")) calls.push_back({"EXEMPT"});
    for (const std::string& glob : request.kernels)
      calls.back().insert(calls.back().end(), {"KERNELS", glob});
    return calls;
  }

  /// Joins the values of `--tolerance` with commas. CLI11 then takes one word for the flag, and
  /// leaves a path that follows it. The result is in reverse order, as CLI11 wants it.
  static Words prepared(const Words& arguments) {
    Words words;
    bool after_tolerance = false;
    bool is_past_options = false;
    for (const std::string& word : arguments) {
      if (is_past_options) {
        words.push_back(word);
      } else if (after_tolerance && looks_like_tolerance(word)) {
        words.back() += "," + word;
      } else {
        after_tolerance = !words.empty() && words.back() == "--tolerance";
        is_past_options = word == "--";
        words.push_back(word);
      }
    }
    return {words.rbegin(), words.rend()};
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
    if (keyword == "TOLERANCE") option->allow_extra_args(false);
    // An unset shell variable must not lift a limit.
    const auto not_empty = [](const std::string& value) {
      return value.empty() ? "needs a value" : "";
    };
    option->type_name(std::string(value_name))->check(not_empty, "");
  }

  std::map<std::string, Words> given_;
};

}  // namespace cuda_budget
