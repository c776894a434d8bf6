// The build's HTML summary on disk. It is always written whole, and parallel jobs take turns at it.
#pragma once

#include "gate/plan.hpp"

namespace cuda_budget {

/// Writes `index.html` from the reports of all present plans.
/// Returns whether there was any target to show.
bool write_summary(const StatePaths& state);

/// Whether the summary was written so lately that writing it again now would take a large share of
/// the build's time.
bool is_summary_fresh(const StatePaths& state);

}  // namespace cuda_budget
