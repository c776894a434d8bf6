// A baseline has a section for each architecture, and a build may make only some of them.
#pragma once

#include <vector>

#include "model/snapshot.hpp"

namespace cuda_budget {

/// Returns the architectures that `baseline` has and `today` lacks.
std::vector<Arch> archs_not_built(const Snapshot& baseline, const Snapshot& today);

/// Returns the baseline as it would be had these architectures never been built.
Snapshot without_sections(Snapshot baseline, const std::vector<Arch>& archs);

/// Returns `today` with the baseline's figures for these architectures.
Snapshot with_sections(Snapshot today, const Snapshot& baseline, const std::vector<Arch>& archs);

/// Whether both have kernels or symbols, and share none of those and no source file.
bool are_unrelated(const Snapshot& baseline, const Snapshot& today);

}  // namespace cuda_budget
