// CMake does not tell a function the line that called it, so the call is looked up in the file.
#pragma once

#include <optional>
#include <string_view>

#include "support/text.hpp"

namespace cuda_budget {

/// The line of the `cuda_budget()` call in `listfile` that could have had these arguments. If there
/// is none, the line of another command that names the target first and could be a wrapper for it.
std::optional<std::size_t> line_of_call(std::string_view listfile, const Words& arguments);

}  // namespace cuda_budget
