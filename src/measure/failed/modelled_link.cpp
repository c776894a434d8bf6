#include "measure/failed/modelled_link.hpp"

#include <algorithm>

#include "binary/device/ptx.hpp"
#include "compiler/side_commands.hpp"
#include "measure/failed/rejected_ptx.hpp"
#include "measure/loader.hpp"

namespace cuda_budget {
namespace {

std::vector<Arch> linked_archs(const Invocation& link, const LinkUnits& inputs) {
  std::vector<Arch> archs;
  for (const CodeTarget& target : link.targets) {
    if (std::ranges::find(archs, target.real) == archs.end()) archs.push_back(target.real);
  }
  return archs.empty() ? inputs.archs() : archs;
}

ModuleCollector measure_failed_lto(const Context& context, const Invocation& link,
                                   const LinkUnits& inputs, const ToolchainLog& log,
                                   const ToolchainMessage& error) {
  std::vector<Arch> archs = archs_that_may_have_failed(link, error);
  if (archs.empty()) archs = inputs.archs();
  if (archs.empty()) return {};
  const std::vector<const Unit*> units = inputs.units();
  const bool mixed = std::ranges::any_of(
      units, [](const Unit* unit) { return !unit->origin.toolkit && !unit->holds(Code::lto); });
  std::optional<Image> ptx;
  if (!link.barred) {
    constexpr const char* notice =
        "repeating the LTO link to see what was in it, which takes about as long again. "
        "CUDA_BUDGET_PROBE=OFF skips this.";
    for (const Arch& arch : archs) {
      const auto text =
          probe_linked_ptx(context.probes, link, arch, arch == archs.front() ? notice : "");
      if (!text) continue;
      ptx = read_ptx(*text, false);
      ptx->arch = arch;
      add_logged_figures(*ptx, link, log);
      if (mixed || shows_error(*ptx, error)) break;
    }
  }
  ModuleSource source =
      link_source(units, ptx ? ptx->arch : archs.front(), ModuleKind::lto, nullptr);
  source.messages = messages_on(log.messages, source.arch);
  if (ptx) {
    // Objects compiled without -dlto join only after ptxas is done with the rest.
    const bool ptxas_failed =
        !mixed || (error.kernel ? !log.runs.empty() && error.resource != Resource::regs
                                : shows_error(*ptx, error));
    std::erase_if(source.inputs, [&](const LinkInput& input) {
      return ptxas_failed || input.unit->holds(Code::lto);
    });
    source.inputs.insert(source.inputs.begin(), {nullptr, &*ptx});
    if (ptxas_failed) source.result = &*ptx;
  }
  ModuleCollector collector;
  collector.add(source);
  return collector;
}

}  // namespace

std::optional<ModuleCollector> measure_failed_link(const Context& context, const Invocation& link,
                                                   const ToolchainLog& log) {
  const LinkUnits inputs = load_link_inputs(context.build, link);
  const ToolchainMessage* error = first_error(log);
  ModuleCollector collector;
  if (error != nullptr && link.lto && inputs.holds_lto_code()) {
    collector = measure_failed_lto(context, link, inputs, log, *error);
  } else {
    const std::vector<Arch> archs = linked_archs(link, inputs);
    for (const Arch& arch : archs) {
      ModuleSource source = link_source(inputs.units(), arch, ModuleKind::rdc, nullptr);
      source.inputs_complete = inputs.gaps.empty();
      source.messages = messages_on(log.messages, arch, archs.size() == 1);
      source.linker_crashed = log.crashed;
      collector.add(source);
    }
  }
  const bool overflows =
      std::ranges::any_of(collector.modules, [](const CollectedModule& measured) {
        return measured.module.constant.used > hardware::constant_bank;
      });
  if (error == nullptr && !overflows) return std::nullopt;  // It crashed over something else.
  for (CollectedModule& measured : collector.modules) {
    measured.failed_on = failed_resources(log);
    measured.device_link = link;
  }
  collector.gaps = inputs.gaps;
  collector.provenance = inputs.provenance;
  return collector;
}

ModuleCollector model_device_link(const Build& build, const Invocation& link) {
  const LinkUnits inputs = load_link_inputs(build, link);
  ModuleCollector collector;
  for (const Arch& arch : linked_archs(link, inputs)) {
    const ModuleKind kind = inputs.holds_lto_code() && link.lto ? ModuleKind::lto : ModuleKind::rdc;
    CollectedModule& measured = collector.add(link_source(inputs.units(), arch, kind, nullptr));
    for (const ResourceInfo& resource : resources()) {
      if (resource.refused_by_link) measured.failed_on.push_back(resource.id);
    }
  }
  collector.gaps = inputs.gaps;
  collector.provenance = inputs.provenance;
  return collector;
}

}  // namespace cuda_budget
