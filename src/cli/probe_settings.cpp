#include "cli/probe_settings.hpp"

#include "gate/paths.hpp"

namespace cuda_budget {
namespace {

std::optional<Path> cache_folder_for(const Words& inputs) {
  const StatePaths state = StatePaths::of_build(resolve(inputs.front()));
  if (is_folder(state.folder())) return state.probe_cache();
  const Path caches = user_cache_folder();
  return caches.is_absolute() ? std::optional(caches / "cuda-budget/probes") : std::nullopt;
}

}  // namespace

ProbeSettings probe_settings_for(const Request& request) {
  return with_environment({.cache_folder = cache_folder_for(request.inputs.paths)});
}

}  // namespace cuda_budget
