// The results of probes that have a fingerprint, one folder for each. Several processes may share a
// cache. Nothing here throws: a cache that cannot be used only costs time, and the trace says why.
#pragma once

#include <optional>
#include <string>

#include "compiler/probe.hpp"

namespace cuda_budget {

/// Copies the files that the probe wrote to `folder` and returns how it ended, if the cache has
/// its result.
std::optional<Captured> restore_from_cache(const Path& cache, const Probe& probe,
                                           const Path& folder);
/// The result holds for as long as the files in `read` do not change.
void keep_in_cache(const Path& cache, const Probe& probe, const ProbeResult& result,
                   const std::vector<Path>& read);

constexpr std::uintmax_t cache_bytes = std::uintmax_t{256} << 20U;
/// Removes the oldest results until the rest fit in `most_bytes`.
void trim_cache(const Path& cache, std::uintmax_t most_bytes = cache_bytes);

}  // namespace cuda_budget
