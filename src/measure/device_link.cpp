#include "measure/device_link.hpp"

#include <algorithm>
#include <set>

#include "figures/logged_figures.hpp"
#include "measure/final_code.hpp"
#include "measure/lost_kernels.hpp"
#include "support/lists.hpp"
#include "support/parallel.hpp"

namespace cuda_budget {

namespace {

/// An input that no image of the link holds is linked by the runtime, on the GPUs that it has code
/// for. That link is modelled, so that its kernels do not escape the limits.
void add_links_left_to_the_runtime(const LinkUnits& inputs, const std::vector<const Image*>& images,
                                   ModuleCollector& collector) {
  std::set<Arch> archs;
  for (const Unit& unit : inputs.loaded) {
    const auto takes_it = [&](const Image* image) {
      return image_for_link(unit, image->arch) != nullptr;
    };
    if (unit.origin.toolkit || std::ranges::any_of(images, takes_it)) continue;
    for (const Image* image : measured_images(unit)) {
      if (image->code != Code::lto) archs.insert(image->arch);
    }
  }
  const auto has_own_kernel = [](const CollectedModule& measured) {
    return std::ranges::any_of(measured.module.kernels,
                               [](const Kernel& kernel) { return !kernel.origin.toolkit; });
  };
  const auto drops_kernels = [](const CollectedModule& measured) {
    return !measured.module.dropped.empty();
  };
  if (std::ranges::none_of(collector.modules, has_own_kernel) &&
      std::ranges::any_of(collector.modules, drops_kernels)) {
    Words linked;
    Words compiled;
    for (const Image* image : images) linked.push_back(image->arch.name());
    for (const Arch& arch : inputs.archs()) compiled.push_back(arch.name());
    collector.gaps.push_back(
        {GapKind::dropped, "the device link",
         formatted("the device link is for {}, but the kernels were compiled for {}, so it "
                   "dropped them all. Give the link the architectures of the compiles",
                   join(linked, ", "), join(compiled, ", "))});
  }
  std::vector<const Unit*> units = inputs.units();
  // The runtime never uses LTO IR.
  std::erase_if(units, [](const Unit* unit) {
    return !unit->holds(Code::machine) && !unit->holds(Code::ptx);
  });
  for (const Arch& arch : archs) {
    ModuleSource source = link_source(units, arch, ModuleKind::rdc, nullptr);
    source.passed_over.clear();
    collector.add(source);
  }
}

void add_offloaded_kernels_as_lost(const LinkUnits& inputs, ModuleCollector& collector) {
  Words kernels;
  for (const Unit& unit : inputs.loaded) {
    if (!unit.offloaded) continue;
    for (const Image& image : unit.images) {
      for (const Function& function : image.functions) {
        if (function.kernel && function.defined) kernels.push_back(function.mangled);
      }
    }
  }
  if (!kernels.empty()) collector.gaps.push_back(gap_of_lost_kernels("the device link", kernels));
}

}  // namespace

ModuleCollector measure_unlinked(const LinkUnits& inputs, ModuleKind kind) {
  ModuleCollector collector;
  for (const Arch& arch : inputs.archs())
    collector.add(link_source(inputs.units(), arch, kind, nullptr));
  collector.gaps = inputs.gaps;
  collector.provenance = inputs.provenance;
  return collector;
}

ModuleCollector measure_linked(Unit result, const LinkUnits& inputs, const ToolchainLog& log,
                               const std::optional<Invocation>& link) {
  apply_spills(result.images, log);
  std::vector<const Image*> images = measured_images(result);
  // A link for virtual architectures alone leaves the work to the driver.
  if (images.empty()) return measure_unlinked(inputs, ModuleKind::rdc);
  // nvcc runs a device link even for whole programs, and then it is empty.
  std::erase_if(images, [has_inputs = inputs.holds_own_code()](const Image* image) {
    return !has_inputs && image->functions.empty() && image->variables.empty();
  });

  std::vector<ModuleCollector> parts(images.size());
  for_each_index(images.size(), [&](std::size_t i) {
    const Image* image = images[i];
    const bool lto = (link && link->lto) || image->from_lto || inputs.holds_offloaded_bitcode();
    ModuleSource source =
        link_source(inputs.units(), image->arch, lto ? ModuleKind::lto : ModuleKind::rdc, image);
    source.holder = &result;
    source.inputs_complete = inputs.gaps.empty();
    source.messages = messages_on(log.messages, image->arch);
    parts[i].add(source).device_link = link;
  });
  ModuleCollector collector;
  collector.provenance = inputs.provenance;
  for (ModuleCollector& part : parts) collector.absorb(std::move(part));
  if (!images.empty()) add_links_left_to_the_runtime(inputs, images, collector);
  if (link && !link->is_offload_link()) add_offloaded_kernels_as_lost(inputs, collector);
  // The result gives the totals, so an input that cannot be read costs only names.
  for (const Gap& gap : inputs.gaps) {
    collector.warnings.push_back({{}, "some names are missing: " + gap.reason});
  }
  return collector;
}

ModuleCollector measure_device_link(const Context& context, const Invocation& link,
                                    const std::vector<Path>& outputs, const ToolchainLog& log) {
  const OpenedFiles output = open_files(outputs);
  ModuleCollector collector;
  collector.gaps = output.gaps;
  std::optional<Unit> result;
  for (const Piece& piece : final_code_of(output.objects)) {
    LoadedUnit loaded = load_unit(context.build, *piece.object, *piece.code);
    if (loaded.gap) collector.gaps.push_back(*loaded.gap);
    if (loaded.is_unreadable()) continue;
    if (result) {
      append(result->images, std::move(loaded.unit.images));
      append(result->carries, std::move(loaded.unit.carries));
    } else {
      result = std::move(loaded.unit);
      result->origin.object = {"(the link)"};
    }
  }
  if (result) {
    collector.absorb(
        measure_linked(std::move(*result), load_link_inputs(context.build, link), log, link));
  }
  return collector;
}

}  // namespace cuda_budget
