// Cuts a set of changes down to the fewest that have the effect of them all.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace cuda_budget {

using Subset = std::vector<std::size_t>;  ///< It is sorted.

enum class SubsetTrial : std::uint8_t { has_effect, no_effect, does_not_build, not_run };

/// Returns a subset of the changes 0 to `count` - 1 that has the effect, and from which no change
/// can be left out. The whole must have it and the empty set must not. It returns nothing if a
/// trial was not run. `families` are sets of changes that may build only together.
std::optional<Subset> least_subset(std::size_t count,
                                   const std::function<SubsetTrial(const Subset&)>& run,
                                   const std::vector<Subset>& families = {});

}  // namespace cuda_budget
