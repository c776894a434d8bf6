// The build's HTML summary on disk.
#pragma once

#include "state/paths.hpp"

namespace cuda_budget {

/// Writes `index.html` from the reports of all present plans. Parallel jobs take turns.
void write_index(const StatePaths& state);

}  // namespace cuda_budget
