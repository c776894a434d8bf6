// The snapshots that the gate keeps of a target's earlier builds, to say what an edit has changed.
#pragma once

#include <optional>

#include "budget/judge.hpp"
#include "gate/plan.hpp"
#include "gate/receipt.hpp"

namespace cuda_budget {

/// One build of one target, from before it is judged until it is remembered.
class ThisBuild {
 public:
  /// A target that is judged again with the same inputs is still the same build.
  ThisBuild(const Plan& plan, const Measured& measured, const Basis& basis);

  /// Sets the last passing build, and the build before this one if that is another.
  void recall(Criteria& criteria) const;
  [[nodiscard]] bool is_new() const { return is_new_; }
  /// Call this once the report is stored. It throws if a file cannot be written.
  void remember(const Report& report, bool as_last_pass) const;

 private:
  const Plan* plan_;
  std::map<Location, Words> flags_;
  std::string inputs_;
  bool is_new_ = true;
};

std::optional<Snapshot> read_last_pass(const Plan& plan);

/// Call this before a target's report is replaced. It notes where one run of the build begins.
void note_start_of_build(const Plan& plan);
/// Returns what the latest run of the build has changed in these targets. It throws if it has no
/// earlier build to compare with.
Diff latest_change(const std::vector<Plan>& plans);

}  // namespace cuda_budget
