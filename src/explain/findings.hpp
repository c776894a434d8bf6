// Puts violations into words.
#pragma once

#include <string>
#include <vector>

#include "measure/measured.hpp"
#include "model/report.hpp"
#include "probe/evidence.hpp"

namespace cuda_budget {

/// One finding for each cause and each warning, worst first.
std::vector<Finding> findings_of(const Report& report, const Evidence& evidence);

/// Returns the one line that tells of a failure while its cause is still being looked for. It is
/// empty if no violation is an error.
std::string early_verdict(const Measured& measured, const std::vector<Violation>& violations);

}  // namespace cuda_budget
