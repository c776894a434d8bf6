// From measured modules to the figures that are kept for a later comparison.
#pragma once

#include "model/module.hpp"
#include "model/snapshot.hpp"

namespace cuda_budget {

/// Returns the file by which a snapshot knows where a symbol or kernel comes from.
Location portable_source(const Origin& origin);
inline Location portable_source(const UnitKey& unit) {
  return portable_source(Origin{unit.source, unit.object, {}});
}

/// The result is sorted, and free of hashes and absolute paths.
Snapshot snapshot_of(const std::vector<Module>& modules, const Toolkit& toolkit);

}  // namespace cuda_budget
