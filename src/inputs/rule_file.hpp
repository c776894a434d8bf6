// Rules in TOML. Each `[[rule]]` is one cuda_budget() call, and its keys are the flags of `check`.
#pragma once

#include <optional>
#include <vector>

#include "budget/rule.hpp"

namespace cuda_budget {

/// Looks in `folder` and above it, up to the top of its Git work tree, for `cuda-budget.toml` or a
/// `pyproject.toml` that has rules.
std::optional<Path> find_rule_file(const Path& folder);

/// `text` is that of `file`. A baseline is relative to that file. It throws on a mistake, and cites
/// its line.
std::vector<Rule> parse_rule_file(std::string_view text, const Path& file);

/// Returns the arguments of a cuda_budget() call as a table of such a file.
std::string rule_as_toml(const Words& call);

}  // namespace cuda_budget
