#include "compare/module_identity.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "compare/lookalikes.hpp"
#include "names/names.hpp"
#include "names/stable_names.hpp"
#include "stored/spelling.hpp"

namespace cuda_budget {
namespace {

struct KnownModule {
  const Snapshot::Module* module = nullptr;
  SnapshotSymbols symbols = {};
  std::set<std::string> contents = {};  ///< The names of its symbols and kernels.
  bool paired = false;
};
using KnownModules = std::vector<KnownModule*>;

std::vector<KnownModule> known_modules(const Snapshot& snapshot) {
  std::vector<KnownModule> known;
  for (const Snapshot::Module& module : snapshot.modules) known.push_back({&module});
  const auto place_of = [](const KnownModule& one) {
    return std::tie(one.module->part, one.module->arch);
  };
  std::ranges::stable_sort(known, {}, place_of);
  for (const Snapshot::Symbol& symbol : snapshot.symbols) {
    const auto place = std::tie(symbol.part, symbol.arch);
    const auto owner = std::ranges::lower_bound(known, place, {}, place_of);
    if (owner != known.end() && place_of(*owner) == place) owner->symbols.push_back(&symbol);
  }
  return known;
}

/// A snapshot does not say which module a kernel is in, but without a device link its source does.
void gather_contents(std::vector<KnownModule>& modules, const Snapshot& snapshot) {
  std::map<std::pair<Arch, std::string>, KnownModule*> by_source;
  for (KnownModule& one : modules) {
    if (one.paired) continue;
    const Snapshot::Module& module = *one.module;
    if (!module.part.names.empty() && !module.part.fatbin)
      by_source[{module.arch, module.part.names.back()}] = &one;
    for (const Snapshot::Symbol* symbol : one.symbols) {
      if (!is_nameless(*symbol)) one.contents.insert(symbol->name);
    }
  }
  if (by_source.empty()) return;
  for (const Snapshot::Kernel& kernel : snapshot.kernels) {
    const auto owner = by_source.find({kernel.arch, to_text(kernel.source)});
    if (owner == by_source.end()) continue;
    const std::string name = stable_name(kernel.name, kernel.mangled).name;
    owner->second->contents.insert({name + "()", without_template_arguments(name) + "<>()"});
  }
}

/// For each name on each architecture, the unpaired modules that hold it.
using Holders = std::map<std::pair<Arch, std::string_view>, KnownModules>;

Holders holders_among(std::vector<KnownModule>& modules) {
  Holders holders;
  for (KnownModule& one : modules) {
    if (one.paired) continue;
    for (const std::string& name : one.contents) holders[{one.module->arch, name}].push_back(&one);
  }
  return holders;
}

class ModuleMatcher {
 public:
  ModuleMatcher(const Snapshot& before, const Snapshot& after)
      : before_(&before),
        after_(&after),
        earlier_(known_modules(before)),
        later_(known_modules(after)) {}

  std::vector<ModulePair> match() && {
    // The numbers of fatbins and of namesakes shift when an input is added, so they prove nothing.
    const auto names = [](const KnownModule& one) {
      return ":" + join(one.module->part.names, ":");
    };
    pair_by(names, Groups::only_single);
    gather_contents(earlier_, *before_);
    gather_contents(later_, *after_);
    pair_by_content();
    pair_by(names, Groups::any);
    pair_by(
        [](const KnownModule& one) {
          return join({one.contents.begin(), one.contents.end()}, "\n");
        },
        Groups::any);
    pair_by(
        [](const KnownModule& one) {
          // `one.o` holds what `one.cu` compiled to.
          const Words& path = one.module->part.names;
          return path.empty() ? "" : Path(path.back()).stem().string();
        },
        Groups::only_single);
    for (KnownModule& one : earlier_) {
      if (!one.paired) pairs_.push_back({one.module, nullptr, std::move(one.symbols), {}});
    }
    for (KnownModule& one : later_) {
      if (!one.paired) pairs_.push_back({nullptr, one.module, {}, std::move(one.symbols)});
    }
    return std::move(pairs_);
  }

 private:
  enum class Groups : std::uint8_t { only_single, any };

  void pair(KnownModule& before, KnownModule& after) {
    before.paired = after.paired = true;
    pairs_.push_back(
        {before.module, after.module, std::move(before.symbols), std::move(after.symbols)});
  }

  /// An empty key matches nothing, not even another empty key.
  template <class KeyOf>
  void pair_by(const KeyOf& key_of, Groups wanted) {
    std::map<std::pair<Arch, std::string>, std::pair<KnownModules, KnownModules>> groups;
    for (KnownModule& one : earlier_) {
      if (!one.paired) groups[{one.module->arch, key_of(one)}].first.push_back(&one);
    }
    for (KnownModule& one : later_) {
      if (!one.paired) groups[{one.module->arch, key_of(one)}].second.push_back(&one);
    }
    const auto lookalikes = [](const KnownModules& modules) {
      std::vector<Lookalike> list;
      for (const KnownModule* one : modules) list.push_back({{}, &one->module->figures});
      return list;
    };
    for (const auto& [key, group] : groups) {
      const auto& [then, now] = group;
      if (key.second.empty() || (wanted == Groups::only_single && then.size() * now.size() != 1))
        continue;
      for (const auto& [i, j] : pair_lookalikes(lookalikes(then), lookalikes(now)))
        pair(*then[i], *now[j]);
    }
  }

  /// A name that several modules hold comes from a header, and tells nothing of which is which.
  void pair_by_content() {
    const Holders then = holders_among(earlier_);
    if (then.empty()) return;
    std::map<std::pair<KnownModule*, KnownModule*>, Size> in_common;
    for (const auto& [name, now] : holders_among(later_)) {
      const auto found = then.find(name);
      if (found != then.end() && found->second.size() == 1 && now.size() == 1)
        ++in_common[{found->second.front(), now.front()}];
    }
    std::vector<std::pair<std::pair<KnownModule*, KnownModule*>, Size>> best(in_common.begin(),
                                                                             in_common.end());
    std::ranges::stable_sort(best, std::greater{}, [](const auto& entry) { return entry.second; });
    for (const auto& [both, count] : best) {
      if (!both.first->paired && !both.second->paired) pair(*both.first, *both.second);
    }
  }

  const Snapshot* before_;
  const Snapshot* after_;
  std::vector<KnownModule> earlier_;
  std::vector<KnownModule> later_;
  std::vector<ModulePair> pairs_;
};

/// The copies of one name that modules have lost and gained, each with its size.
struct Traffic {
  using Copies = std::multimap<Size, ModulePair*>;
  Copies leaving;
  Copies arriving;

  /// Takes out a leaving and an arriving copy at a time, first those of one size, and tells
  /// `visit`.
  template <class Visit>
  void cancel_out(bool other_sizes_too, const Visit& visit) {
    for (auto left = leaving.begin(); left != leaving.end();) {
      const auto came = arriving.find(left->first);
      if (came == arriving.end()) {
        ++left;
        continue;
      }
      visit(*left, *came);
      arriving.erase(came);
      left = leaving.erase(left);
    }
    while (other_sizes_too && !leaving.empty() && !arriving.empty()) {
      visit(*leaving.begin(), *arriving.rbegin());
      leaving.erase(leaving.begin());
      arriving.erase(std::prev(arriving.end()));
    }
  }
};

/// A table that moves to another file is no growth of that file, and no room won in its old one.
void follow_moved_symbols(std::vector<ModulePair>& pairs) {
  using Key = std::tuple<Arch, Resource, std::string_view, bool>;
  const auto key_of = [](const Snapshot::Symbol* symbol) {
    return Key{symbol->arch, symbol->resource, symbol->name, is_nameless(*symbol)};
  };
  std::map<Key, Traffic> between_modules;
  for (ModulePair& pair : pairs) {
    std::map<Key, Traffic> own;
    for (const auto* symbol : pair.symbols_before)
      own[key_of(symbol)].leaving.emplace(symbol->bytes, &pair);
    for (const auto* symbol : pair.symbols_after)
      own[key_of(symbol)].arriving.emplace(symbol->bytes, &pair);
    for (auto& [key, traffic] : own) {
      if (std::get<std::string_view>(key) == tag_objects) continue;
      traffic.cancel_out(true, [](const auto& /*left*/, const auto& /*came*/) {});
      between_modules[key].leaving.merge(traffic.leaving);
      between_modules[key].arriving.merge(traffic.arriving);
    }
  }
  for (auto& [key, traffic] : between_modules) {
    const Resource resource = std::get<Resource>(key);
    traffic.cancel_out(!std::get<bool>(key), [&](const auto& left, const auto& came) {
      const Size moved = std::min(left.first, came.first);
      left.second->moved_out[resource] += left.first;
      came.second->moved_in[resource] += moved;
      came.second->gained_in_moving[resource] += came.first - moved;
    });
  }
}

}  // namespace

bool is_nameless(const Snapshot::Symbol& symbol) {
  return symbol.name == string_literal || symbol.name == tag_objects ||
         symbol.name.starts_with(function_name_text);
}

std::vector<ModulePair> match_modules(const Snapshot& before, const Snapshot& after) {
  std::vector<ModulePair> pairs = ModuleMatcher(before, after).match();
  follow_moved_symbols(pairs);
  std::ranges::stable_sort(pairs, {}, [](const ModulePair& pair) {
    const Snapshot::Module& named = pair.after != nullptr ? *pair.after : *pair.before;
    return std::pair(to_text(named.part), named.arch);
  });
  return pairs;
}

}  // namespace cuda_budget
