// Finds the repository that a project lies in, and its files.
#pragma once

#include <optional>

#include "render/repository.hpp"

namespace cuda_budget {

/// Paths become relative to `root`. With none, that is the Git work tree that holds the project, or
/// else the project's own top folder. `roots` may be empty; the project is then the current folder.
Repository repository_of(const Roots& roots, const std::optional<Path>& root);

/// Returns the roots of the CMake build folder that holds `path`, or empty ones if none does.
Roots roots_around(const Path& path);

}  // namespace cuda_budget
