// Shortens the paths in a table that is too wide, such as those of a library's headers.
#pragma once

#include <optional>

#include "model/report.hpp"

namespace cuda_budget {

/// Returns the table with `.../` in place of all but the last `folders` folders of each
/// path. Returns nothing if no path is that long, or if two would then read the same.
std::optional<Table> with_short_paths(Table table, std::size_t folders);

}  // namespace cuda_budget
