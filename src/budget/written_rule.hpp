// A cuda_budget() call at configure time, when its generator expressions have no values yet.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cuda_budget {

/// Checks as much of a call as can be known, and throws if that is wrong. `arguments` is a CMake
/// list. It returns the call's baseline, which holds `$<` if only the build can know the file.
std::optional<std::string> check_written_rule(std::string_view arguments);

}  // namespace cuda_budget
