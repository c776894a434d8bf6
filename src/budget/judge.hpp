// The second stage: from figures and rules to violations and a verdict. It reads no file.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "budget/limits.hpp"
#include "budget/rule.hpp"
#include "measure/measured.hpp"

namespace cuda_budget {

struct Criteria {
  std::vector<Rule> rules;
  /// The content of the rules' baseline files. A baseline that is not here is not applied.
  std::map<Path, Snapshot> baselines;
  /// With no baseline, the figures are compared with these, to say what has changed.
  std::optional<Snapshot> last_pass;
  bool warn_only = false;  ///< Budgets and baselines only warn. The toolchain's errors stay errors.
};

struct Judgement {
  Verdict verdict = Verdict::pass;
  std::optional<Location> declared_at;  ///< The first of the user's own cuda_budget() calls.
  std::vector<Violation> violations;
  std::vector<Note> warnings;
  std::vector<Readings> readings;  ///< There is one for each measured module, in order.
  std::optional<Diff> history;
};

Judgement judge(const Measured& measured, const Criteria& criteria);

}  // namespace cuda_budget
