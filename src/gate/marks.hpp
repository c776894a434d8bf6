// A mark lies beside a plan. It lists the files that the target's stored report rests on, so that a
// change in any of them shows. The stamp is only how the build tool hears of that.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gate/plan.hpp"

namespace cuda_budget {

/// What a report rests on.
struct Basis {
  std::vector<Path> inputs = {};  ///< The files from which its figures come.
  std::vector<Path> shared_libraries =
      {};  ///< More of those. A build need not relink when one changes.
  /// An outline of the output's device code as the link left it. It stands in for the output
  /// itself, which the user's own steps may change afterwards. It is unset if no launcher saw the
  /// link.
  std::optional<std::string> linked_code = std::nullopt;
  std::vector<Path> baselines = {};
};

struct Mark {
  Basis basis;
  bool inputs_hold = false;    ///< None of `inputs` has changed.
  bool figures_hold = false;   ///< Nor has a shared library.
  bool verdict_holds = false;  ///< Nor has the plan, a baseline or the stored report.
  bool passed = false;         ///< Every rule was judged, and the build could go on.
};

/// A target with no mark, or a damaged one, gets a mark of which nothing holds.
Mark read_mark(const Plan& plan);
/// Call this once the report is stored.
void write_mark(const Plan& plan, const Basis& basis, bool passed);

/// Whether the stored report is a pass, and the final word on the target as it is now.
bool is_checked(const Plan& plan);
/// Makes the next build check the target again.
void mark_unchecked(const Plan& plan);

/// Tells the build tool that these targets are checked, and which other files would change that.
void write_stamp(const StampPaths& stamp, const std::vector<Plan>& plans);

}  // namespace cuda_budget
