// Finds where the rules reach nothing: input that was not measured, and filters that match no code.
#pragma once

#include <optional>
#include <vector>

#include "budget/limits.hpp"

namespace cuda_budget {

/// A gap fails every limit. Where there is none it fails a baseline, and otherwise gives
/// a warning at `at`.
Objections judge_gaps(const std::vector<Gap>& gaps, const std::vector<Rule>& rules,
                      const std::optional<Location>& at);

/// Warns of each `KERNELS` glob that matches no kernel, and of `ARCHS` that leave nothing checked.
std::vector<Note> idle_filters(const std::vector<Module>& modules,
                               const std::vector<Readings>& readings,
                               const std::vector<Rule>& rules);

}  // namespace cuda_budget
