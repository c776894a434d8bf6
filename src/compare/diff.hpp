// Compares the figures of two builds.
#pragma once

#include <string>

#include "compare/kernel_identity.hpp"
#include "compare/module_identity.hpp"
#include "compare/snapshot.hpp"

namespace cuda_budget {

/// Which module and kernel of one snapshot is which of another. It points into both.
struct Matching {
  const Snapshot* before = nullptr;
  const Snapshot* after = nullptr;
  std::vector<ModulePair> modules;
  std::vector<KernelPair> kernels;
};
Matching match(const Snapshot& before, const Snapshot& after);

/// These return what differs. The caller names the two sides.
Diff diff_of(const Matching& matching);
Diff compare(const Snapshot& before, const Snapshot& after);

/// Whether the figure got worse. For the largest block, less is worse.
bool is_regression(const FigureChange& change);

/// These return null if there is no history, or if it shows no such change.
const ModuleChange* change_of(const std::optional<Diff>& history, const Module& module);
const KernelChange* change_of(const std::optional<Diff>& history, const Module& module,
                              const Kernel& kernel);
/// If `copies` are given, the growth must be of one of them, and not of a namesake.
const SymbolChange* growth_of(const ModuleChange* changes, Resource resource,
                              const std::string& name,
                              const std::vector<const Symbol*>& copies = {});

bool is_about(const SymbolChange& change, const Symbol& symbol);

}  // namespace cuda_budget
