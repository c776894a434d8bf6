// Finds each module of one build in another. A module is named after a file, so one that has lost
// its name is known by the symbols and kernels that it holds.
#pragma once

#include <vector>

#include "model/snapshot.hpp"

namespace cuda_budget {

using SnapshotSymbols = std::vector<const Snapshot::Symbol*>;

/// One module on one architecture. A side is null if the module does not exist there.
struct ModulePair {
  const Snapshot::Module* before = nullptr;
  const Snapshot::Module* after = nullptr;
  SnapshotSymbols symbols_before = {};
  SnapshotSymbols symbols_after = {};
  /// The bytes of symbols that came from other modules, and of those that went to others. What a
  /// symbol has gained on the way is not among them.
  PerResource<Size> moved_in = {};
  PerResource<Size> moved_out = {};
  PerResource<Size> gained_in_moving = {};
};

/// Every module of both snapshots is in one pair. The pairs are sorted by name and architecture.
std::vector<ModulePair> match_modules(const Snapshot& before, const Snapshot& after);

/// Whether the compiler named the symbol, so that two of that name need not be the same.
bool is_nameless(const Snapshot::Symbol& symbol);

}  // namespace cuda_budget
