// Reads and rewrites the baseline files that rules name.
#pragma once

#include <string>
#include <vector>

#include "budget/judge.hpp"

namespace cuda_budget {

/// A file that cannot be read is no error here. Its message says how to write it anew.
Baselines read_baselines(const std::vector<Rule>& rules, const std::string& how_to_accept);

/// Rewrites each file from these figures, and returns a line for each that says what it now holds
/// and what has changed. It throws if the target was not measured in full.
std::string write_baselines(const Measured& measured, const std::vector<Rule>& rules);

}  // namespace cuda_budget
