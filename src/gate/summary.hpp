// The build's HTML summary on disk. Parallel jobs take turns at it.
#pragma once

#include "gate/plan.hpp"

namespace cuda_budget {

/// Writes `index.html` from the reports of all present plans.
/// Returns whether there was any target to show.
bool write_index(const StatePaths& state);

/// Notes that `index.html` does not show the target's stored report yet.
void note_index_lacks(const Plan& plan);
/// Makes `index.html` show the reports that it was noted to lack. Over a whole build, the cost of
/// these calls grows only as fast as the number of targets.
void update_index(const StatePaths& state);

}  // namespace cuda_budget
