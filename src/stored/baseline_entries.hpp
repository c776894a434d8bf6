// What the reader and the writer of stored/baseline_file.hpp agree on.
#pragma once

#include <optional>
#include <string>

#include "model/snapshot.hpp"
#include "stored/json_tree.hpp"

namespace cuda_budget {

inline std::string baseline_key(const ResourceInfo& resource) {
  return resource.field.empty() ? lower(resource.keyword) : std::string(resource.field);
}

/// Returns the figure that an entry has by leaving it out, or nothing if it must be there.
inline std::optional<Figure> implied_figure(const ResourceInfo& resource,
                                            const Snapshot::Launch& launch) {
  if (!resource.in_every_baseline) return Figure{};
  if (resource.of_module != nullptr || resource.id == Resource::regs) return std::nullopt;
  return Figure{resource.id == Resource::threads
                    ? launch.launch_bound.value_or(hardware::threads_per_block)
                    : 0};
}

/// The entries after a module come from the file that it is named after, until a `source` entry.
Location implied_source(const ModulePart& part);

/// Reads a whole document of any released version.
Snapshot read_baseline(const Json& document);

}  // namespace cuda_budget
