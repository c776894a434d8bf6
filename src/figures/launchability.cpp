#include "figures/launchability.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// CUDA 13.0 renamed sm_101 to sm_110.
unsigned present_number(const Arch& arch) { return arch.number == 101 ? 110 : arch.number; }

bool is_linked_image(const Module& module) {
  return (module.kind == ModuleKind::rdc || module.kind == ModuleKind::lto) && !module.modelled &&
         module.code == Code::machine;
}

class StrandedFinder {
 public:
  explicit StrandedFinder(const Arch& gpu) : gpu_(gpu) {}

  /// `images` are the results of one device link.
  void add_link(const std::vector<const Module*>& images) {
    const Module* chosen = nullptr;
    for (const Module* image : images) {
      if (loads_on({Code::machine, image->arch}, gpu_, image->toolkit) &&
          (chosen == nullptr || image->arch > chosen->arch))
        chosen = image;
    }
    if (chosen != nullptr) {
      for (const StrandedKernels& unit : chosen->dropped) add_dropped(unit);
      return;
    }
    for (const Module* image : images) add_by_own_code(*image);
  }

  /// Whether a unit runs on a GPU depends only on the code that it carries.
  void add_by_own_code(const Module& module) {
    static const std::vector<CodeFor> no_code;
    std::map<UnitKey, const UnitFigures*> units;
    for (const UnitFigures& unit : module.units) {
      units[unit.origin.unit()] = &unit;
      knows_code_ &= !unit.carries.empty() || unit.kernels == 0 || is_linked_image(module);
      if (hides_kernels(module.code) && !has_code(unit.carries, module) && !unit.origin.toolkit) {
        add({&unit.origin, &unit.carries});
      }
    }
    for (const Kernel& kernel : module.kernels) {
      const auto unit = units.find(kernel.origin.unit());
      const auto& carries = unit == units.end() ? no_code : unit->second->carries;
      // Where an LTO link hides which input a kernel came from, it runs if all of them do.
      const bool runs = carries.empty() ? all_have_code(module) : has_code(carries, module);
      if (!runs && !kernel.origin.toolkit) add({&kernel.origin, &carries, &kernel, kernel.name});
    }
    for (const StrandedKernels& unit : module.dropped) {
      if (!has_code(unit.carries, module)) add_dropped(unit);
    }
  }

  std::optional<std::vector<Stranded>> result() && {
    return knows_code_ ? std::optional(std::move(found_)) : std::nullopt;
  }

 private:
  /// Code that still waits for its link counts if a link for this GPU could take it.
  [[nodiscard]] bool has_code(const std::vector<CodeFor>& carries, const Module& module) const {
    return std::ranges::any_of(carries, [&](CodeFor code) {
      if (code.code == Code::lto && module.kind == ModuleKind::unlinked) code.code = Code::ptx;
      return loads_on(code, gpu_, module.toolkit);
    });
  }

  [[nodiscard]] bool all_have_code(const Module& module) const {
    bool any = false;
    for (const UnitFigures& unit : module.units) {
      if (unit.carries.empty() || unit.origin.toolkit) continue;
      if (!has_code(unit.carries, module)) return false;
      any = true;
    }
    return any;
  }

  void add_dropped(const StrandedKernels& unit) {
    if (unit.kernels.empty()) add({&unit.origin, &unit.carries});
    for (const std::string& name : unit.kernels) add({&unit.origin, &unit.carries, nullptr, name});
  }

  void add(const Stranded& kernel) {
    if (seen_.insert({kernel.origin->unit(), kernel.name}).second) found_.push_back(kernel);
  }

  Arch gpu_;
  std::set<std::pair<UnitKey, std::string_view>> seen_;
  std::vector<Stranded> found_;
  bool knows_code_ = true;
};

}  // namespace

bool is_tegra(const Arch& gpu) {
  return is_among(present_number(gpu), std::array{53U, 62U, 72U, 87U, 110U});
}

bool loads_on(const CodeFor& code, const Arch& gpu, const Toolkit& toolkit) {
  if (code.code == Code::lto) return false;
  if (present_number(code.arch) == present_number(gpu)) return true;
  if (code.arch.number > present_number(gpu) || code.arch.suffix == 'a') return false;
  if (code.code != Code::machine && code.arch.suffix != 'f') return true;
  // From CUDA 13.2 on, one toolkit serves Arm servers and Jetson Orin.
  const bool is_unified = toolkit && !toolkit_before(toolkit, {13, 2});
  return code.arch.generation() == present_number(gpu) / 10 && !is_tegra(code.arch) &&
         (!is_tegra(gpu) || is_unified);
}

std::optional<std::vector<Stranded>> stranded_on(const std::vector<Module>& modules,
                                                 const Arch& gpu) {
  const auto tells_code = [](const Module& module) {
    return !module.dropped.empty() ||
           std::ranges::any_of(module.units,
                               [](const UnitFigures& unit) { return !unit.carries.empty(); });
  };
  if (!modules.empty() && std::ranges::none_of(modules, tells_code)) return std::nullopt;
  StrandedFinder finder(gpu);
  std::map<ModulePart, std::vector<const Module*>> links;
  for (const Module& module : modules) {
    if (is_linked_image(module)) {
      links[module.part].push_back(&module);
    } else {
      finder.add_by_own_code(module);
    }
  }
  for (const auto& [part, images] : links) finder.add_link(images);
  return std::move(finder).result();
}

bool needs_compiling_on(const std::vector<Module>& modules, const Arch& gpu) {
  std::map<ModulePart, bool> has_machine_code;
  for (const Module& module : modules) {
    if (module.kernels.empty() || module.kind == ModuleKind::unlinked) continue;
    has_machine_code[module.part] |=
        module.code == Code::machine && loads_on({Code::machine, module.arch}, gpu, module.toolkit);
  }
  return std::ranges::any_of(has_machine_code, [](const auto& part) { return !part.second; });
}

std::vector<std::pair<const Module*, const Kernel*>> trapping_on(const std::vector<Module>& modules,
                                                                 const Arch& gpu) {
  std::map<ModulePart, const Module*> chosen;
  for (const Module& module : modules) {
    if (module.code != Code::machine ||
        !loads_on({Code::machine, module.arch}, gpu, module.toolkit))
      continue;
    const Module*& best = chosen[module.part];
    if (best == nullptr || module.arch > best->arch) best = &module;
  }
  std::vector<std::pair<const Module*, const Kernel*>> trapping;
  for (const auto& [part, module] : chosen) {
    for (const Kernel& kernel : module->kernels) {
      if (kernel.only_traps && !kernel.origin.toolkit) trapping.emplace_back(module, &kernel);
    }
  }
  return trapping;
}

}  // namespace cuda_budget
