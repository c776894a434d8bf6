// SARIF 2.1.0, with what GitHub's code scanning requires and within its limits.
#pragma once

#include <string>

#include "render/repository.hpp"

namespace cuda_budget {

/// Gives one result for each finding, errors first.
std::string to_sarif(const Report& report, const Repository& repository = {});
/// Gives one warning for each figure that grew.
std::string to_sarif(const Diff& diff, const Repository& repository = {});

}  // namespace cuda_budget
