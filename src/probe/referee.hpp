// Judges variants of one kernel as the kernel itself was judged. It runs no tool.
#pragma once

#include <set>
#include <vector>

#include "budget/limits.hpp"
#include "probe/causes.hpp"
#include "probe/inquiry.hpp"

namespace cuda_budget {

class Referee {
 public:
  /// The violation of `subject` is null on an architecture where the kernel is within its budget.
  Referee(const Case& subject, const std::vector<Rule>& rules)
      : subject_(subject), rules_(&rules) {}

  [[nodiscard]] const Case& subject() const { return subject_; }
  /// Whether the variant no longer has the subject's violation.
  [[nodiscard]] bool meets_budget(const Kernel& variant) const;
  /// The budgets that the subject meets and the variant does not.
  [[nodiscard]] std::set<Resource> broken_by(const Kernel& variant) const;
  [[nodiscard]] std::optional<Size> largest_block_of(const Kernel& variant) const;
  [[nodiscard]] std::optional<double> occupancy_percent(const Kernel& variant) const;
  /// Returns the variant's figure for the resource of the subject's violation.
  [[nodiscard]] std::optional<double> amount_of(const Kernel& variant) const;

  /// Sets `most_registers` and `most_shared` to the least change that meets the budget.
  void find_least_change(Inquiry& inquiry) const;

 private:
  [[nodiscard]] bool spoils_a_launch(const Kernel& variant) const;
  [[nodiscard]] ModuleJudgement judge(const Kernel& variant) const;
  [[nodiscard]] std::set<Resource> failing(const Kernel& variant) const;

  Case subject_;
  const std::vector<Rule>* rules_;
};

}  // namespace cuda_budget
