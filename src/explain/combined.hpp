// Several reports, read as one.
#pragma once

#include <functional>

#include "model/report.hpp"

namespace cuda_budget {

/// Gives each module a new key, also in the violations and findings that refer to it.
Report with_keys(Report report, const std::function<ModuleKey(const ModuleKey&)>& new_key);

/// The verdict is the worst one. Keys must be unique already, and no history is kept.
Report combined(std::string target, std::vector<Report> reports);

}  // namespace cuda_budget
