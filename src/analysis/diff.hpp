// Compares the figures of two builds.
#pragma once

#include <string>

#include "model/module.hpp"
#include "model/snapshot.hpp"

namespace cuda_budget {

/// Returns the file by which a snapshot knows where a symbol or kernel comes from.
Location portable_source(const Origin& origin);

/// The result is sorted, and free of hashes and absolute paths.
Snapshot snapshot_of(const std::vector<Module>& modules, const Toolkit& toolkit);

/// Kernels are matched by name and architecture, so one that moves to another file is still itself.
/// The caller names the two sides.
Diff compare(const Snapshot& before, const Snapshot& after);

/// Whether the figure got worse. For the largest block, less is worse.
bool is_regression(const FigureChange& change);

/// These return null if there is no history, or if it shows no such change.
const ModuleChange* change_of(const std::optional<Diff>& history, const Module& module);
const KernelChange* change_of(const std::optional<Diff>& history, const Module& module,
                              const Kernel& kernel);
const SymbolChange* growth_of(const ModuleChange* changes, Resource resource,
                              const std::string& name);

}  // namespace cuda_budget
