// How the commands run their probes.
#pragma once

#include "cli/request.hpp"
#include "probe/runner.hpp"

namespace cuda_budget {

/// A build folder that uses the CMake package shares its cache of probes. Other input is never
/// written to, so its probes are cached in the user's own cache folder.
ProbeSettings probe_settings_for(const Request& request);

}  // namespace cuda_budget
