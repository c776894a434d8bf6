// Holds the figures against a baseline.
#pragma once

#include <vector>

#include "budget/rule.hpp"
#include "measure/measured.hpp"

namespace cuda_budget {

enum class FlagsKept : std::uint8_t { portable, all };
/// Returns the flags of the compiles that are known, as a snapshot holds them.
std::map<Location, Words> flags_by_source(const Measured& measured, FlagsKept kept);

/// Returns what the baseline `file` holds for these figures. A resource that is not guarded by
/// default is left out, unless one of the rules for that file guards it.
Snapshot baseline_of(const Measured& measured, const std::vector<Rule>& rules, const Path& file);

struct BaselineJudgement {
  Objections objections;
  Diff diff;
};

/// Objects to each guarded figure that has got worse by more than the tolerance. `rule` is the
/// element of `rules` that names the baseline; the others may exempt kernels and describe their
/// launch. A figure that has failed a baseline among the `known` violations does not fail again.
BaselineJudgement judge_baseline(const Measured& measured, const Snapshot& baseline,
                                 const Rule& rule, const std::vector<Rule>& rules,
                                 const std::vector<Violation>& known);

}  // namespace cuda_budget
