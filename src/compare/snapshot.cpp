#include "compare/snapshot.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "stored/spelling.hpp"

namespace cuda_budget {
namespace {

Location source_or_object(const Origin& origin) {
  return origin.source ? *origin.source : Location{to_text(origin.object)};
}

/// Returns the last `count` parts of an absolute path.
std::string_view path_ending(std::string_view path, std::size_t count) {
  std::size_t start = path.size();
  for (; count > 0 && start > path.find('/'); --count) start = path.rfind('/', start - 1);
  return path.substr(start + 1);
}

/// A file outside the project goes by its name, which is the same on every machine. Where several
/// have one name, each keeps as many of its folders as tell it from the others.
class PortableNames {
 public:
  explicit PortableNames(const std::vector<Module>& modules) {
    std::set<std::string> waiting;
    const auto add = [&](const std::string& file) {
      if (is_absolute_anywhere(file)) waiting.insert(file);
    };
    for (const Module& module : modules) {
      std::ranges::for_each(module.part.names, add);
      for (const UnitFigures& unit : module.units) add(source_or_object(unit.origin).file);
    }
    for (std::size_t count = 1; !waiting.empty(); ++count) {
      std::map<std::string, Size> uses;
      for (const std::string& path : waiting) ++uses[std::string(path_ending(path, count))];
      std::erase_if(waiting, [&](const std::string& path) {
        const std::string ending(path_ending(path, count));
        if (uses[ending] > 1 && ending.size() + 1 + path.find('/') < path.size()) return false;
        names_[path] = ending;
        return true;
      });
    }
  }

  [[nodiscard]] Location of(const Origin& origin) const {
    Location source = source_or_object(origin);
    source.file = of(source.file);
    return source;
  }

  [[nodiscard]] ModulePart of(ModulePart part) const {
    if (!part.names.empty() && is_absolute_anywhere(part.names.front())) {
      // An input outside the project adds nothing to the path of the source within it.
      const auto last_path =
          std::find_if(part.names.rbegin(), part.names.rend(),
                       [](const std::string& name) { return contains(name, "/"); });
      part.names.erase(part.names.begin(), std::prev(last_path.base()));
    }
    for (std::string& name : part.names) name = of(name);
    return part;
  }

 private:
  [[nodiscard]] std::string of(const std::string& file) const {
    if (!is_absolute_anywhere(file)) return file;
    const auto known = names_.find(file);
    return known != names_.end() ? known->second : std::string(path_ending(file, 1));
  }

  std::map<std::string, std::string> names_;
};

/// Stored files are sorted by how their entries are spelled.
std::strong_ordering spelling_order(const ModulePart& a, const ModulePart& b) {
  return a == b ? std::strong_ordering::equal : to_text(a) <=> to_text(b);
}

/// Returns the figures that snapshots hold of a module or a kernel.
template <class Subject>
PerResource<Figure> tracked_figures(const Subject& subject) {
  PerResource<Figure> figures;
  for (const ResourceInfo& resource : resources()) {
    if (resource.has_figure()) figures[resource.id] = figure_of(subject, resource.id);
  }
  return figures;
}

void sort_entries(Snapshot& snapshot) {
  std::ranges::stable_sort(snapshot.modules, [](const auto& a, const auto& b) {
    const auto order = spelling_order(a.part, b.part);
    return std::is_neq(order) ? std::is_lt(order) : a.arch < b.arch;
  });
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
}

}  // namespace

Location portable_source(const Origin& origin) { return PortableNames({}).of(origin); }

Snapshot snapshot_of(const std::vector<Module>& modules, const Toolkit& toolkit) {
  const PortableNames portable(modules);
  Snapshot snapshot;
  snapshot.toolkit = toolkit;
  std::set<Location> sources;
  std::set<std::pair<ModulePart, Arch>> taken;
  for (const Module& module : modules) {
    ModulePart part = portable.of(module.part);
    while (!taken.emplace(part, module.arch).second) ++part.nth;
    snapshot.modules.push_back({part, module.arch, tracked_figures(module), module.id});
    for (const UnitFigures& unit : module.units) sources.insert(portable.of(unit.origin));
    for (const Resource resource : bank_resources()) {
      const Bank& bank = bank_of(module, resource);
      Size folder_bytes = 0;
      for (const Symbol& symbol : bank.symbols) {
        const Size own = std::min(symbol.folder_bytes, symbol.bytes);
        folder_bytes += own;
        snapshot.symbols.push_back({symbol.name, portable.of(symbol.origin), part, module.arch,
                                    resource, symbol.bytes - own});
      }
      Snapshot::Module& taken_module = snapshot.modules.back();
      std::optional<Size>& used = taken_module.figures[resource].value;
      if (folder_bytes > 0 && used) {
        // The length of a path also moves the gaps behind it.
        *used -= taken_module.left_out[resource] = std::min(*used, folder_bytes + bank.padding);
      } else {
        taken_module.padding[resource] = bank.padding;
      }
    }
    for (const Kernel& kernel : module.kernels) {
      if (kernel.origin.toolkit) continue;
      snapshot.kernels.push_back(
          {kernel.name, kernel.signature, portable.of(kernel.origin), module.arch,
           tracked_figures(kernel), module.id, kernel.mangled,
           Snapshot::Launch{kernel.barriers, kernel.launch_bound, kernel.required_threads},
           kernel.code_checksum, kernel.code_digest});
    }
  }
  snapshot.sources.assign(sources.begin(), sources.end());
  fold_toolkit_noise(snapshot);
  sort_entries(snapshot);
  return snapshot;
}

}  // namespace cuda_budget
