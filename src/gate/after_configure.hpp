// The step that CMake runs at the end of configuring, while the plans on disk are still the old
// ones.
#pragma once

#include "gate/paths.hpp"

namespace cuda_budget {

/// Reads what CMake has just configured, and brings the state into line with it. The files of
/// targets that no longer have a budget are removed, and so is an executable whose rules changed.
/// Returns false, after saying why, if a rule is bad.
bool after_configure(const StatePaths& state);

}  // namespace cuda_budget
