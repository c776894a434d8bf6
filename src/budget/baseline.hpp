// Holds the figures against a baseline.
#pragma once

#include <vector>

#include "budget/rule.hpp"
#include "measure/measured.hpp"

namespace cuda_budget {

/// Returns what a baseline file for these figures holds.
Snapshot baseline_of(const Measured& measured);

struct BaselineJudgement {
  Objections objections;
  Diff diff;
};

/// Objects to each figure that has grown past the rule's tolerance, unless it is an error among the
/// `known` violations already.
BaselineJudgement judge_baseline(const Measured& measured, const Snapshot& baseline,
                                 const Rule& rule, const std::vector<Violation>& known);

}  // namespace cuda_budget
