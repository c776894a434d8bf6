#include "render/baseline_line.hpp"

#include <set>

#include "compare/diff.hpp"
#include "explain/changes.hpp"
#include "names/names.hpp"
#include "names/stable_names.hpp"
#include "stored/spelling.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// Each kernel and module is here once, however many architectures it is built for.
struct Tally {
  std::set<std::string> added;
  std::set<std::string> worse;
  std::set<std::string> better;

  template <class Entry>
  void count(const Diff& diff, const Entry& entry, const std::string& name) {
    if (is_among(entry.arch, diff.new_archs)) return;
    const bool grew =
        entry.change == Change::changed && std::ranges::any_of(entry.figures, is_regression);
    if (entry.change == Change::added) {
      added.insert(name);
    } else if (!entry.figures.empty()) {
      (grew ? worse : better).insert(name);
    }
  }
};

std::pair<Tally, Tally> tally_of(const Diff& diff) {
  Tally kernels;
  Tally modules;
  for (const KernelChange& kernel : diff.kernels)
    kernels.count(diff, kernel, shortened(without_version_tags(kernel.name), 60));
  for (const ModuleChange& module : diff.modules)
    modules.count(diff, module,
                  module.part.is_own_link() ? "the device link" : to_text(module.part));
  return {kernels, modules};
}

std::string size_remark(const SizeDiff& size) {
  return describe(FigureChange{Resource::fatbin, {size.before}, {size.after}});
}

}  // namespace

Words newcomers(const Diff& diff) {
  const auto [kernels, modules] = tally_of(diff);
  Words names(kernels.added.begin(), kernels.added.end());
  names.insert(names.end(), modules.added.begin(), modules.added.end());
  return names;
}

Words baseline_remarks(const Diff& diff) {
  const auto [kernels, modules] = tally_of(diff);
  Words remarks;
  const auto add = [&](Size count, std::string_view noun, const char* remark) {
    if (count > 0) remarks.push_back(counted(count, noun) + remark);
  };
  add(kernels.added.size(), "new kernel", " not in the baseline");
  add(modules.added.size(), "new module", " not in the baseline");
  add(kernels.worse.size() + modules.worse.size(), "baseline figure", " grew within the rules");
  add(kernels.better.size() + modules.better.size(), "baseline figure", " improved or gone");
  if (diff.size && !diff.size->since_last_pass && diff.size->after != diff.size->before)
    remarks.push_back(size_remark(*diff.size));
  if (const Words names = newcomers(diff); !names.empty())
    remarks.push_back("new: " + list_some(names, 5));
  return remarks;
}

Words accepted_remarks(const Diff& diff) {
  auto [kernels, modules] = tally_of(diff);
  Words remarks;
  const auto add = [&](const std::string& label, std::set<std::string> names,
                       std::set<std::string> more) {
    names.merge(more);
    if (!names.empty()) remarks.push_back(label + list_some({names.begin(), names.end()}, 3));
  };
  std::set<std::string> archs;
  for (const Arch& arch : diff.new_archs) archs.insert(arch.name());
  add("grown: ", kernels.worse, modules.worse);
  add("new: ", kernels.added, modules.added);
  add("new architectures: ", archs, {});
  add("improved or gone: ", kernels.better, modules.better);
  if (diff.size) remarks.push_back(size_remark(*diff.size));
  return remarks.empty() ? Words{"no figure has changed"} : remarks;
}

}  // namespace cuda_budget
