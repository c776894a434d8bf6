// Holds the device code that a target stores against `FATBIN`.
#pragma once

#include <vector>

#include "budget/rule.hpp"
#include "measure/measured.hpp"

namespace cuda_budget {

struct SizeJudgement {
  Objections objections;
  std::vector<Gauge> gauges;  ///< There is one for each limit that applies.
};

/// A rule with `ARCHS` limits the sum for those architectures. Of the rules that name the same
/// architectures, the last applies.
SizeJudgement judge_size(const Measured& measured, const std::vector<Rule>& rules);

/// Returns how much must be known of the size in order to explain a violation of these rules.
SizeDetail size_detail_for(const std::vector<Rule>& rules);

}  // namespace cuda_budget
