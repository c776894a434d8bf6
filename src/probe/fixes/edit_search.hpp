// Searches the edits of a kernel's source for the least one that meets its budget at no price.
//
// Each candidate is tried alone. If none is enough, those that helped are tried together, and then
// with a cap. A winner is cut down to the fewest of its changes that still work.
#pragma once

#include <functional>

#include "probe/fixes/fix_trials.hpp"

namespace cuda_budget {

struct SearchLimits {
  bool is_wide = false;
  std::function<bool()> has_time;  ///< It is asked before each batch of compiles but the first.
};

/// The fixes go to the inquiries of `trials`.
void search_edits(FixTrials& trials, const EditScope& scope, const SearchLimits& limits);

}  // namespace cuda_budget
