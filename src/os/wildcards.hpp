#pragma once

#include <vector>

#include "os/path.hpp"

namespace cuda_budget {

/// Returns the absolute paths that match, where the last name may hold `*` and `?` and case does
/// not count. If none does, it returns the path itself, so that the error which follows names it.
std::vector<Path> expand_wildcards(const Path& pattern);

}  // namespace cuda_budget
