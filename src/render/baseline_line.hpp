// The changes since a baseline, in the few words that fit on the line of a build.
#pragma once

#include "model/snapshot.hpp"

namespace cuda_budget {

/// Returns the names of the kernels and modules that are new on an architecture which is not.
Words newcomers(const Diff& diff);
/// Returns a few words for each kind of change that a baseline has let pass.
Words baseline_remarks(const Diff& diff);
/// Returns the same for a baseline that has just been rewritten, with the names.
Words accepted_remarks(const Diff& diff);

}  // namespace cuda_budget
