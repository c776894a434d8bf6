// Compares today's flags with an earlier build's, and finds by experiment which of them matter.
#pragma once

#include "blame/blame.hpp"
#include "blame/least_subset.hpp"

namespace cuda_budget {

/// One option that was dropped, added, or given another value.
struct FlagEdit {
  std::string was;
  std::string now;
  bool operator==(const FlagEdit&) const = default;
};

/// If `before` is a baseline's, only the flags that a baseline keeps are compared.
std::vector<FlagEdit> flag_edits(const Words& before, const Words& now, bool is_of_baseline);

/// Undoes the edits on today's sources, and adds to `blame` the fewest that mend the figure.
void search_flags(Meter& meter, const Snapshot& earlier, bool is_baseline,
                  const std::function<bool()>& may_go_on, Blame& blame);

/// Says whether a part of a change, which gives `part`, has the effect of the whole.
SubsetTrial trial_of(const Meter& meter, const Reading& without, const Reading& whole,
                     const Reading& part);

}  // namespace cuda_budget
