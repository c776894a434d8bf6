// The last stage: puts figures, verdict and evidence together, and words the findings.
#pragma once

#include "budget/judge.hpp"
#include "probe/evidence.hpp"

namespace cuda_budget {

/// It takes the first two by value, so that a caller who is done with them can move them in.
Report explain(Measured measured, Judgement judgement, const Evidence& evidence);

}  // namespace cuda_budget
