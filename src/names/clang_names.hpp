// What Clang adds to the names of device symbols.
#pragma once

#include <optional>
#include <string_view>

#include "names/names.hpp"

namespace cuda_budget {

/// Under `-fgpu-rdc`, a static that the host names ends in `__static__<id>`, and a kernel that is
/// private to its file in `__intern__<id>`. Returns nothing for any other name.
std::optional<StaticName> split_clang_static_name(std::string_view mangled);

/// Reads a name that Clang has made up: that of a string, of a function's constant table, of a copy
/// of some symbol, or of an OpenMP target region. Returns nothing for any other name.
std::optional<ReadableName> readable_clang_name(std::string_view mangled);

}  // namespace cuda_budget
