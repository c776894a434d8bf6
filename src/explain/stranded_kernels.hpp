// Words a violation of `RUNS_ON`.
#pragma once

#include "model/report.hpp"

namespace cuda_budget {

/// Fills in the headline, summary, table and advice. `violations` are of one GPU each, and have the
/// same kernels stranded.
void word_stranded_kernels(const std::vector<const Violation*>& violations, Finding& finding);

}  // namespace cuda_budget
