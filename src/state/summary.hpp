// The build's HTML summary on disk.
#pragma once

#include "state/paths.hpp"

namespace cuda_budget {

/// Writes `index.html` from the reports of all present plans. Parallel jobs take turns.
/// Returns whether there was any target to show.
bool write_index(const StatePaths& state);

}  // namespace cuda_budget
