// Reads and rewrites the baseline files that rules name.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "budget/judge.hpp"

namespace cuda_budget {

/// A file that cannot be read is no error here. Its message says how to write it anew.
Baselines read_baselines(const std::vector<Rule>& rules, const std::string& how_to_accept);

/// The target whose figures are accepted. It has no name on the command line.
struct Acceptor {
  std::string target = {};
  /// Says whether the build has another target of this name that is held to the file.
  std::function<bool(const std::string& other, const Path& file)> shares_with = {};
};

/// Rewrites each file from these figures, and returns a line for each that says what it now holds
/// and what has changed. The sections of architectures that were not built stay. It throws if the
/// target was not measured in full, or if a file is anything but this target's baseline.
std::string write_baselines(const Measured& measured, const std::vector<Rule>& rules,
                            const Acceptor& acceptor = {});

/// Whether the text is a baseline, even if an editor, a merge or a full disk has damaged it.
bool is_or_was_a_baseline(std::string_view text);

}  // namespace cuda_budget
