// Puts the launcher in front of whichever nvcc a build would take.
//
// A stand-in is a script named `nvcc`. Builds look for the toolkit's headers around their compiler,
// so it lies in a folder of links to those. Builds also remember their compiler's path, so that
// folder stays in the user's cache.
#pragma once

#include "os/files.hpp"
#include "support/text.hpp"

namespace cuda_budget {

/// Returns settings of the environment, as `NAME=value`. It throws if there is no nvcc.
Words settings_that_watch_nvcc(const Path& launcher);

}  // namespace cuda_budget
