// Finds the files and the builds below a folder. It follows no link, and enters no hidden folder.
#pragma once

#include <vector>

#include "os/files.hpp"

namespace cuda_budget {

/// The result is sorted. It lacks what build tools make only to test the compiler.
std::vector<Path> files_below(const Path& folder);

/// Returns the CMake builds inside one, as `ExternalProject` makes them.
std::vector<Path> inner_builds_of(const Path& build);

}  // namespace cuda_budget
