#include "experiment/figures.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "binary/content.hpp"
#include "binary/device/cubin.hpp"
#include "compiler/log_reader.hpp"
#include "experiment/built_code.hpp"
#include "figures/analyse.hpp"
#include "figures/kernels.hpp"
#include "figures/launch_faults.hpp"
#include "figures/logged_figures.hpp"

namespace cuda_budget {
namespace {

/// Returns the cubin with what its log adds.
Unit unit_from(const UnitKey& key, const Product& cubin, const Arch& arch) {
  LogReader reader(true);
  reader.feed(cubin.log);
  Unit unit;
  unit.origin.object = key.object;
  unit.origin.source = key.source;
  unit.images = {read_cubin(cubin.bytes)};
  unit.images.front().arch = arch;
  apply_spills(unit.images, reader.log());
  return unit;
}

/// Returns every function that the kernel reaches and that spills, also if that is only the kernel.
std::vector<Share> spilling_functions(const Kernel& kernel) {
  if (!kernel.spill_functions.empty()) return kernel.spill_functions;
  Share own = as_share(kernel);
  own.amount = kernel.spill_stores;
  return {own};
}

/// The functions of the changed files have new spills, and all others spill what they did before.
std::optional<Size> spills_of(const Kernel& now, const Kernel& before,
                              const std::set<UnitKey>& changed) {
  if (std::max(now.spill_functions.size(), before.spill_functions.size()) >= most_shares)
    return std::nullopt;
  Size total = 0;
  for (const Kernel* version : {&now, &before}) {
    for (const Share& function : spilling_functions(*version)) {
      if (changed.contains({function.object, function.source}) != (version == &now)) continue;
      if (!function.amount) return std::nullopt;
      total += *function.amount;
    }
  }
  return total;
}

/// The host code is not read again, so the new kernel is held to the launches of the built one.
void take_launches(Kernel& kernel, const Kernel& before, const Arch& arch) {
  if (std::ranges::equal(kernel.roles, before.roles, {}, &WarpRole::registers,
                         &WarpRole::registers))
    kernel.roles = before.roles;
  kernel.launches = before.launches;
  kernel.are_launches_read = before.are_launches_read;
  judge_launches(kernel, arch);
}

/// Finds the built kernel that a new one stands for.
class BuiltKernels {
 public:
  BuiltKernels(const Module& built, const std::set<UnitKey>& changed) {
    for (const Kernel& kernel : built.kernels) {
      by_mangled_[kernel.mangled] = &kernel;
      if (changed.contains(kernel.origin.unit()))
        by_name_.emplace(std::pair(kernel.name, kernel.signature), &kernel);
    }
  }

  /// A kernel that is private to its file gets a new mangled name from each compile.
  [[nodiscard]] const Kernel* find(const Kernel& kernel) const {
    if (const auto same = by_mangled_.find(kernel.mangled); same != by_mangled_.end())
      return same->second;
    const auto [first, last] = by_name_.equal_range({kernel.name, kernel.signature});
    for (auto each = first; each != last; ++each) {
      if (std::next(first) == last || each->second->origin.unit() == kernel.origin.unit())
        return each->second;
    }
    return nullptr;
  }

 private:
  std::map<std::string, const Kernel*> by_mangled_;
  std::multimap<std::pair<std::string, std::string>, const Kernel*> by_name_;
};

}  // namespace

Module measure_products(const Module& built, const Products& products) {
  std::set<UnitKey> changed;
  std::vector<Unit> units;
  for (const auto& [key, product] : products.units) {
    changed.insert(key);
    if (is_cubin(product.bytes)) units.push_back(unit_from(key, product, built.arch));
  }
  std::vector<const Unit*> inputs;
  for (const Unit& unit : units) inputs.push_back(&unit);

  const bool is_linked = !products.linked.bytes.empty();
  // The log of an LTO link has all its spills. Any other link knows none.
  const bool by_lto = units.size() < products.units.size();
  Module module;
  if (is_linked) {
    const Unit result =
        unit_from({}, by_lto ? products.linked : Product{products.linked.bytes, {}}, built.arch);
    module = analyse(link_source(inputs, built.arch, by_lto ? ModuleKind::lto : ModuleKind::rdc,
                                 &result.images.front()));
  } else {
    module = analyse(lone_source(units.at(0), units.at(0).images.front()));
  }
  module.id = built.id;

  const BuiltKernels built_kernels(built, changed);
  for (Kernel& kernel : module.kernels) {
    const Kernel* before = built_kernels.find(kernel);
    if (before == nullptr) continue;
    if (is_linked && !by_lto) {
      kernel.spill_stores = spills_of(kernel, *before, changed);
      if (!changed.contains(before->origin.unit())) kernel.perf_warnings = before->perf_warnings;
    }
    kernel.mangled = before->mangled;
    kernel.origin = before->origin;
    take_launches(kernel, *before, built.arch);
  }
  return module;
}

}  // namespace cuda_budget
