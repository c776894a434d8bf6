// What the search of the project's history has found, in words.
#pragma once

#include "blame/blame.hpp"
#include "model/report.hpp"

namespace cuda_budget {

/// Puts the culprits at the head of the finding's summary and of its notes. If `is_asked_for`, it
/// also says why there are none.
void add_culprits(const Violation& violation, const Blame& blame, bool is_asked_for,
                  Finding& finding);

/// Gives "your edit at config.h:9" or the like for the largest step, or "" if there is none.
std::string largest_culprit(const Violation& violation);

}  // namespace cuda_budget
