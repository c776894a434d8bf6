#include "analysis/diff.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "format/spelling.hpp"

namespace cuda_budget {
namespace {

/// A file outside the project goes by its name, which is the same on every machine.
Location portable(const Location& file) {
  return file.is_absolute() ? Location{Path(file.file).filename().string()} : file;
}

ModulePart portable(ModulePart part) {
  if (part.names.empty() || !Path(part.names.front()).is_absolute()) return part;
  const auto last_path = std::find_if(part.names.rbegin(), part.names.rend(),
                                      [](const std::string& name) { return contains(name, "/"); });
  *last_path = Path(*last_path).filename().string();
  part.names.erase(part.names.begin(), std::prev(last_path.base()));
  return part;
}

/// Stored files are sorted by how their entries are spelled.
std::strong_ordering spelling_order(const ModulePart& a, const ModulePart& b) {
  return a == b ? std::strong_ordering::equal : to_text(a) <=> to_text(b);
}

template <class Entry>
void sort_by_module(std::vector<Entry>& entries) {
  std::ranges::stable_sort(entries, [](const Entry& a, const Entry& b) {
    const auto order = spelling_order(a.part, b.part);
    return std::is_neq(order) ? std::is_lt(order) : a.arch < b.arch;
  });
}

/// Returns the figures that snapshots hold of a module or a kernel.
template <class Subject>
PerResource<Figure> tracked_figures(const Subject& subject) {
  PerResource<Figure> figures;
  for (const ResourceInfo& resource : resources()) {
    if (!resource.field.empty()) figures[resource.id] = figure_of(subject, resource.id);
  }
  return figures;
}

/// A side that is null does not exist, and each of its figures reads as `absent`.
template <class Entry>
std::vector<FigureChange> changed_figures(const Entry* before, const Entry* after,
                                          const Figure& absent) {
  std::vector<FigureChange> changes;
  for (const ResourceInfo& resource : resources()) {
    if (resource.field.empty() || resource.per_kernel() != std::is_same_v<Entry, Snapshot::Kernel>)
      continue;
    const FigureChange change{resource.id,
                              before != nullptr ? before->figures[resource.id] : absent,
                              after != nullptr ? after->figures[resource.id] : absent};
    if (change.before != change.after) changes.push_back(change);
  }
  return changes;
}

struct Copies {
  Size count = 0;
  Size bytes = 0;
  std::multiset<Location> sources;
};
using CopiesByName = std::map<std::pair<Resource, std::string>, Copies>;
using ModulePlace = std::pair<ModulePart, Arch>;

std::map<ModulePlace, CopiesByName> symbols_by_module(const Snapshot& snapshot) {
  std::map<ModulePlace, CopiesByName> modules;
  for (const Snapshot::Symbol& symbol : snapshot.symbols) {
    Copies& copies = modules[{symbol.part, symbol.arch}][{symbol.resource, symbol.name}];
    ++copies.count;
    copies.bytes += symbol.bytes;
    copies.sources.insert(symbol.source);
  }
  return modules;
}

Change classify(const Copies& before, const Copies& after,
                const std::vector<Location>& sources_before) {
  if (after.count == 0) return Change::removed;
  if (before.count == 0) {
    const bool from_new_file =
        !sources_before.empty() && std::ranges::none_of(after.sources, [&](const Location& source) {
          return std::ranges::binary_search(sources_before, source);
        });
    return from_new_file ? Change::newly_linked : Change::added;
  }
  if (after.count != before.count) {
    return after.count > before.count ? Change::more_copies : Change::fewer_copies;
  }
  return after.bytes > before.bytes ? Change::grown : Change::shrunk;
}

std::vector<SymbolChange> compare_symbols(CopiesByName& before, CopiesByName& after,
                                          const std::vector<Location>& sources_before) {
  for (const auto& entry : before) after.try_emplace(entry.first);
  std::vector<SymbolChange> changes;
  for (const auto& [key, now] : after) {
    const Copies& then = before[key];
    if (then.count == now.count && then.bytes == now.bytes) continue;
    SymbolChange change{key.second, key.first, classify(then, now, sources_before),
                        then.count, now.count, then.bytes,
                        now.bytes,  {}};
    std::ranges::set_difference(now.sources, then.sources, std::back_inserter(change.new_sources));
    changes.push_back(std::move(change));
  }
  std::ranges::stable_sort(changes, std::greater{}, [](const SymbolChange& change) {
    return static_cast<double>(change.bytes_after) - static_cast<double>(change.bytes_before);
  });
  return changes;
}

Change presence(const void* before, const void* after) {
  if (before == nullptr) return Change::added;
  return after == nullptr ? Change::removed : Change::changed;
}

void compare_modules(const Snapshot& before, const Snapshot& after, Diff& diff) {
  std::map<ModulePlace, std::pair<const Snapshot::Module*, const Snapshot::Module*>> pairs;
  for (const auto& module : before.modules) pairs[{module.part, module.arch}].first = &module;
  for (const auto& module : after.modules) pairs[{module.part, module.arch}].second = &module;
  auto symbols_before = symbols_by_module(before);
  auto symbols_after = symbols_by_module(after);
  for (const auto& [key, pair] : pairs) {
    const auto [then, now] = pair;
    ModuleChange change{now != nullptr ? now->id : std::nullopt,
                        key.first,
                        key.second,
                        presence(then, now),
                        changed_figures(then, now, {0}),
                        compare_symbols(symbols_before[key], symbols_after[key], before.sources)};
    if (!change.figures.empty() || !change.symbols.empty())
      diff.modules.push_back(std::move(change));
  }
  sort_by_module(diff.modules);
}

void compare_kernel(const Snapshot::Kernel* before, const Snapshot::Kernel* after, Diff& diff) {
  std::vector<FigureChange> figures = changed_figures(before, after, {});
  if (before != nullptr && after != nullptr && figures.empty()) return;
  const Snapshot::Kernel& named = after != nullptr ? *after : *before;
  diff.kernels.push_back({named.name, named.signature, named.source, named.module, named.mangled,
                          named.arch, presence(before, after), std::move(figures)});
}

using KernelList = std::vector<const Snapshot::Kernel*>;

/// Pairs off kernels of one name, by ever looser likeness: a new argument must not hide growth.
void compare_namesakes(KernelList& before, KernelList& after, Diff& diff) {
  for (const auto& [same_signature, same_source] :
       {std::pair(true, true), {true, false}, {false, true}, {false, false}}) {
    const auto key = [&, signature = same_signature,
                      source = same_source](const Snapshot::Kernel* kernel) {
      return std::pair(signature ? kernel->signature : std::string_view{},
                       source ? kernel->source : Location{});
    };
    std::multimap<std::pair<std::string_view, Location>, const Snapshot::Kernel**> waiting;
    for (auto& kernel : before) waiting.emplace(key(kernel), &kernel);
    for (auto& kernel : after) {
      const auto match = waiting.lower_bound(key(kernel));
      if (match == waiting.end() || match->first != key(kernel)) continue;
      compare_kernel(std::exchange(*match->second, nullptr), std::exchange(kernel, nullptr), diff);
      waiting.erase(match);
    }
    std::erase(before, nullptr);
    std::erase(after, nullptr);
  }
  for (const auto* kernel : before) compare_kernel(kernel, nullptr, diff);
  for (const auto* kernel : after) compare_kernel(nullptr, kernel, diff);
}

}  // namespace

Location portable_source(const Origin& origin) {
  return portable(origin.source ? *origin.source : Location{to_text(origin.object)});
}

Snapshot snapshot_of(const std::vector<Module>& modules, const Toolkit& toolkit) {
  Snapshot snapshot;
  snapshot.toolkit = toolkit;
  std::set<Location> sources;
  for (const Module& module : modules) {
    const ModulePart part = portable(module.part);
    snapshot.modules.push_back({part, module.arch, tracked_figures(module), module.id});
    for (const UnitFigures& unit : module.units) sources.insert(portable_source(unit.origin));
    for (const Resource resource : bank_resources()) {
      for (const Symbol& symbol : bank_of(module, resource).symbols) {
        snapshot.symbols.push_back({symbol.name, portable_source(symbol.origin), part, module.arch,
                                    resource, symbol.bytes});
      }
    }
    for (const Kernel& kernel : module.kernels) {
      if (kernel.origin.toolkit) continue;
      snapshot.kernels.push_back({kernel.name, kernel.signature, portable_source(kernel.origin),
                                  module.arch, tracked_figures(kernel), module.id, kernel.mangled});
    }
  }
  snapshot.sources.assign(sources.begin(), sources.end());
  sort_by_module(snapshot.modules);
  std::ranges::stable_sort(snapshot.symbols, [](const auto& a, const auto& b) {
    auto order = std::tie(a.name, a.source) <=> std::tie(b.name, b.source);
    if (std::is_eq(order)) order = spelling_order(a.part, b.part);
    return std::is_neq(order)
               ? std::is_lt(order)
               : std::tie(a.arch, a.resource, a.bytes) < std::tie(b.arch, b.resource, b.bytes);
  });
  std::ranges::stable_sort(snapshot.kernels, {}, [](const auto& x) {
    return std::tie(x.name, x.signature, x.source, x.arch);
  });
  return snapshot;
}

Diff compare(const Snapshot& before, const Snapshot& after) {
  Diff diff;
  diff.toolkit_before = before.toolkit;
  diff.toolkit_after = after.toolkit;
  compare_modules(before, after, diff);
  std::map<std::pair<std::string_view, Arch>, std::pair<KernelList, KernelList>> namesakes;
  for (const auto& kernel : before.kernels) {
    namesakes[{kernel.name, kernel.arch}].first.push_back(&kernel);
  }
  for (const auto& kernel : after.kernels) {
    namesakes[{kernel.name, kernel.arch}].second.push_back(&kernel);
  }
  for (auto& [name, lists] : namesakes) compare_namesakes(lists.first, lists.second, diff);
  return diff;
}

bool is_regression(const FigureChange& change) {
  if (!change.before.value) return false;
  if (!change.after.value) return true;
  return info(change.resource).at_least ? change.after.value < change.before.value
                                        : change.after.value > change.before.value;
}

const ModuleChange* change_of(const std::optional<Diff>& history, const Module& module) {
  if (!history) return nullptr;
  const auto found = std::ranges::find(history->modules, module.id, &ModuleChange::module);
  return found == history->modules.end() ? nullptr : &*found;
}

const KernelChange* change_of(const std::optional<Diff>& history, const Module& module,
                              const Kernel& kernel) {
  if (!history) return nullptr;
  const auto found = std::ranges::find_if(history->kernels, [&](const KernelChange& change) {
    return change.mangled == kernel.mangled && change.module == module.id;
  });
  return found == history->kernels.end() ? nullptr : &*found;
}

const SymbolChange* growth_of(const ModuleChange* changes, Resource resource,
                              const std::string& name) {
  if (changes == nullptr) return nullptr;
  const auto found = std::ranges::find_if(changes->symbols, [&](const SymbolChange& change) {
    return change.resource == resource && change.name == name &&
           change.bytes_after > change.bytes_before;
  });
  return found == changes->symbols.end() ? nullptr : &*found;
}

}  // namespace cuda_budget
