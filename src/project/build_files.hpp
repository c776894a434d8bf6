// The texts that CMake generates.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "os/command.hpp"

namespace cuda_budget {

/// The value of an entry of `CMakeCache.txt`, or nothing.
std::string cache_value(std::string_view cache, std::string_view name);

/// The commands of a shell line such as `cd x && a && b`, which starts in `folder`.
std::vector<Command> split_commands(std::string_view line, Path folder);

/// The compiles in a target's `build.make`, with the variables of its `flags.make` filled in.
std::vector<Command> makefile_compiles(std::string_view rules, std::string_view flags,
                                       const Path& folder);

/// The runs of nvlink in a target's `build.make`, which are Clang's device link.
std::vector<Command> makefile_nvlink_runs(std::string_view rules, const Path& folder);

/// The target of a `build.make`, or nothing if it compiles no file.
std::string makefile_target(std::string_view rules);

/// Returns the goals that `all` leads to in `Makefile2`, such as `CMakeFiles/app.dir/all`.
std::set<std::string> goals_of_default_build(std::string_view rules);

/// Whose command a Ninja rule is.
struct RuleOwner {
  std::string target;
  std::string config;
};

/// Reads a name such as `CUDA_COMPILER__my.2eapp_unscanned_Release`. It gives nothing for a rule
/// that neither compiles nor links. `config` is the configuration to expect, if that is known.
std::optional<RuleOwner> owner_of_rule(std::string_view rule, std::string_view config);

/// Quotes a path for a Ninja file.
std::string ninja_word(std::string_view path);

/// Returns the Ninja file `name` and all that it includes as one text, which has no default goals.
/// A dry run of it prints the outputs of each command, and writes no response file. A custom
/// command that never makes its output, and so runs in every build, is taken to have nothing to do.
std::string ninja_rules_for_dry_run(const std::string& name, const Path& build);

/// A target's `build.make` as `make -q` should see it.
struct MakeQuestion {
  /// These run no command, and lack CMake's list of headers, which is one build behind.
  std::string rules;
  Words always_made;
};
MakeQuestion make_question(std::string_view rules);

}  // namespace cuda_budget
