#include "measure/collector.hpp"

#include "figures/analyse.hpp"
#include "measure/failed/refusals.hpp"
#include "support/lists.hpp"
#include "support/parallel.hpp"

namespace cuda_budget {
namespace {

/// Debug information holds absolute paths.
void make_locations_relative(Module& module, const Roots& roots) {
  const auto store = [&](std::optional<Location>& place) {
    if (place) place = roots.stored(*place);
  };
  for (const Resource resource : bank_resources()) {
    for (Symbol& symbol : bank_of(module, resource).symbols) store(symbol.declared_at);
  }
  for (Kernel& kernel : module.kernels) {
    store(kernel.declared_at);
    for_each_share(kernel, [&](Share& share) { store(share.declared_at); });
  }
}

}  // namespace

CollectedModule& ModuleCollector::add(const ModuleSource& source, ModulePart part) {
  CollectedModule& measured = modules.emplace_back();
  measured.module = analyse(source, names);
  measured.module.part = std::move(part);
  measured.messages = source.messages;
  measured.linker_crashed = source.linker_crashed;
  return measured;
}

void ModuleCollector::absorb(ModuleCollector other, const std::string& owner) {
  for (CollectedModule& measured : other.modules) {
    if (!owner.empty()) measured.module.part = measured.module.part.within(owner);
  }
  append(modules, std::move(other.modules));
  append(gaps, std::move(other.gaps));
  append(warnings, std::move(other.warnings));
  append(failures, std::move(other.failures));
  provenance.merge(std::move(other.provenance));
  complete &= other.complete;
}

Measured name_modules(ModuleCollector collector, const std::string& target, const Roots& roots) {
  Measured result;
  result.target = target;
  result.roots = roots;
  result.complete = collector.complete;
  result.gaps = std::move(collector.gaps);
  result.warnings = std::move(collector.warnings);
  result.failures = std::move(collector.failures);
  result.provenance = std::move(collector.provenance);
  result.modules.reserve(collector.modules.size());
  std::map<std::pair<ModulePart, Arch>, Size> uses;
  for (CollectedModule& measured : collector.modules) {
    Module& module = measured.module;
    const Size nth = ++uses[{module.part, module.arch}];
    module.part.nth = nth;
    module.id = {target, module.part, module.arch};
    // The project's own link or first file tells the toolkit; a prebuilt archive may be older.
    if (!result.toolkit) result.toolkit = module.toolkit;
    append(result.refusals, refusals_of(measured));
    if (measured.device_link) result.device_links[module.id] = std::move(*measured.device_link);
    result.modules.push_back(std::move(module));
  }
  for_each_index(result.modules.size(),
                 [&](std::size_t i) { make_locations_relative(result.modules[i], roots); });
  return result;
}

}  // namespace cuda_budget
