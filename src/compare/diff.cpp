#include "compare/diff.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "compare/size_diff.hpp"
#include "compare/snapshot.hpp"
#include "names/stable_names.hpp"

namespace cuda_budget {
namespace {

/// A side that is null does not exist, and each of its figures reads as `absent`.
template <class Entry>
std::vector<FigureChange> changed_figures(const Entry* before, const Entry* after,
                                          const Figure& absent) {
  std::vector<FigureChange> changes;
  for (const ResourceInfo& resource : resources()) {
    const bool own = std::is_same_v<Entry, Snapshot::Kernel> ? resource.of_kernel != nullptr
                                                             : resource.of_module != nullptr;
    if (!own) continue;
    const FigureChange change{resource.id,
                              before != nullptr ? before->figures[resource.id] : absent,
                              after != nullptr ? after->figures[resource.id] : absent};
    // A baseline holds the other figures only if it guards them.
    const bool stored =
        resource.in_every_baseline || (before != nullptr && after != nullptr &&
                                       change.before != Figure{} && change.after != Figure{});
    if (stored && change.before != change.after) changes.push_back(change);
  }
  return changes;
}

struct Copies {
  Size count = 0;
  Size bytes = 0;
  std::multiset<Location> sources;
};
/// The symbols of one name in one bank, before and after.
struct Namesakes {
  SnapshotSymbols before;
  SnapshotSymbols after;
};

Copies copies_of(const SnapshotSymbols& symbols) {
  Copies copies;
  for (const Snapshot::Symbol* symbol : symbols) {
    ++copies.count;
    copies.bytes += symbol->bytes;
    if (!symbol->source.file.empty()) copies.sources.insert(symbol->source);
  }
  return copies;
}

template <class Member>
bool are_alike(const Namesakes& namesakes, Member member) {
  return std::ranges::all_of(
      std::array{&namesakes.before, &namesakes.after}, [&](const SnapshotSymbols* side) {
        return std::ranges::all_of(
            *side, [&](const auto* symbol) { return symbol->*member == side->front()->*member; });
      });
}

/// Symbols that differ in size are no copies of one variable, so each file's are compared by
/// themselves.
std::map<std::optional<Location>, Namesakes> told_apart(const Namesakes& all) {
  if (are_alike(all, &Snapshot::Symbol::bytes)) return {{std::nullopt, all}};
  if (are_alike(all, &Snapshot::Symbol::source))
    return {{(all.after.empty() ? all.before : all.after).front()->source, all}};
  std::map<std::optional<Location>, Namesakes> by_source;
  for (const Snapshot::Symbol* symbol : all.before)
    by_source[symbol->source].before.push_back(symbol);
  for (const Snapshot::Symbol* symbol : all.after)
    by_source[symbol->source].after.push_back(symbol);
  // What one file has lost and another has gained has only moved.
  std::multimap<Size, Namesakes*> lost;
  for (auto& [source, own] : by_source) {
    if (own.after.empty()) lost.emplace(copies_of(own.before).bytes, &own);
  }
  for (auto& [source, own] : by_source) {
    const auto same = own.before.empty() ? lost.find(copies_of(own.after).bytes) : lost.end();
    if (same != lost.end()) std::swap(own.before, lost.extract(same).mapped()->before);
  }
  return by_source;
}

Change classify(const Copies& before, const Copies& after,
                const std::vector<Location>& sources_before) {
  if (after.count == 0) return Change::removed;
  if (before.count == 0) {
    const bool from_new_file = !sources_before.empty() && !after.sources.empty() &&
                               std::ranges::none_of(after.sources, [&](const Location& source) {
                                 return std::ranges::binary_search(sources_before, source);
                               });
    return from_new_file ? Change::newly_linked : Change::added;
  }
  if (after.count != before.count) {
    return after.count > before.count ? Change::more_copies : Change::fewer_copies;
  }
  return after.bytes > before.bytes ? Change::grown : Change::shrunk;
}

std::vector<SymbolChange> compare_symbols(const ModulePair& pair,
                                          const std::vector<Location>& sources_before) {
  std::map<std::pair<Resource, std::string>, Namesakes> names;
  for (const auto* symbol : pair.symbols_before)
    names[{symbol->resource, symbol->name}].before.push_back(symbol);
  for (const auto* symbol : pair.symbols_after)
    names[{symbol->resource, symbol->name}].after.push_back(symbol);
  std::vector<SymbolChange> changes;
  for (const auto& [key, all] : names) {
    for (const auto& [source, own] : told_apart(all)) {
      const Copies then = copies_of(own.before);
      const Copies now = copies_of(own.after);
      if (then.count == now.count && then.bytes == now.bytes) continue;
      SymbolChange change{key.second, key.first, classify(then, now, sources_before),
                          then.count, now.count, then.bytes,
                          now.bytes,  {},        source};
      std::ranges::set_difference(now.sources, then.sources,
                                  std::back_inserter(change.new_sources));
      changes.push_back(std::move(change));
    }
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

void add_change(const ModulePair& pair, const std::vector<Location>& sources_before, Diff& diff) {
  const Snapshot::Module& named = pair.after != nullptr ? *pair.after : *pair.before;
  ModuleChange change{pair.after != nullptr ? named.id : std::nullopt,
                      named.part,
                      named.arch,
                      presence(pair.before, pair.after),
                      changed_figures(pair.before, pair.after, {0}),
                      compare_symbols(pair, sources_before)};
  if (pair.before != nullptr && pair.before->part != named.part) change.was = pair.before->part;
  if (!change.figures.empty() || !change.symbols.empty()) diff.modules.push_back(std::move(change));
}

void add_change(const KernelPair& pair, Diff& diff) {
  const Change change = presence(pair.before, pair.after);
  std::vector<FigureChange> figures = changed_figures(pair.before, pair.after, {});
  if (pair.known_copy) return;
  const Snapshot::Kernel& named = pair.after != nullptr ? *pair.after : *pair.before;
  const bool is_alike =
      pair.before != nullptr && pair.after != nullptr && figures.empty() && !pair.replaced;
  if (is_alike && (pair.before->code_digest == named.code_digest || pair.before->code_digest == 0 ||
                   named.code_digest == 0))
    return;
  (is_alike ? diff.other_code : diff.kernels)
      .push_back({named.name, named.signature, named.source, named.module, named.mangled,
                  named.arch, change, std::move(figures)});
  if (pair.replaced && pair.before != nullptr) diff.kernels.back().was = pair.before->name;
}

}  // namespace

Matching match(const Snapshot& before, const Snapshot& after) {
  return {&before, &after, match_modules(before, after), match_kernels(before, after)};
}

Diff diff_of(const Matching& matching) {
  Diff diff;
  diff.toolkit_before = matching.before->toolkit;
  diff.toolkit_after = matching.after->toolkit;
  for (const ModulePair& pair : matching.modules) add_change(pair, matching.before->sources, diff);
  for (const KernelPair& pair : matching.kernels) add_change(pair, diff);
  // What a failed build did not get to has not been removed, nor is it new in the next one.
  const auto is_unseen = [&](const auto& entry) {
    return (entry.change == Change::removed && matching.after->is_partial) ||
           (entry.change == Change::added && matching.before->is_partial);
  };
  std::erase_if(diff.modules, is_unseen);
  std::erase_if(diff.kernels, is_unseen);
  std::set<Arch> archs;
  for (const Snapshot::Module& module : matching.after->modules) archs.insert(module.arch);
  for (const Snapshot::Module& module : matching.before->modules) archs.erase(module.arch);
  diff.size = compare_sizes(matching.before->size, matching.after->size);
  diff.new_archs.assign(archs.begin(), archs.end());
  return diff;
}

Diff compare(const Snapshot& before, const Snapshot& after) {
  return diff_of(match(before, after));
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

bool is_about(const SymbolChange& change, const Symbol& symbol) {
  if (stable_symbol_name(symbol.name) != change.name) return false;
  // A file outside the project is known by as much of its path as tells it from others.
  const Location source = portable_source(symbol.origin);
  return !change.source || change.source == source ||
         (symbol.origin.source && symbol.origin.source->is_absolute() &&
          symbol.origin.source->file.ends_with("/" + change.source->file));
}

const SymbolChange* growth_of(const ModuleChange* changes, Resource resource,
                              const std::string& name, const std::vector<const Symbol*>& copies) {
  if (changes == nullptr) return nullptr;
  const std::string stable = stable_symbol_name(name);
  const auto found = std::ranges::find_if(changes->symbols, [&](const SymbolChange& change) {
    return change.resource == resource && change.name == stable &&
           change.bytes_after > change.bytes_before &&
           (copies.empty() || std::ranges::any_of(copies, [&](const Symbol* copy) {
              return is_about(change, *copy);
            }));
  });
  return found == changes->symbols.end() ? nullptr : &*found;
}

}  // namespace cuda_budget
