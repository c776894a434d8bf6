#include "probe/launch_checks.hpp"

#include <algorithm>
#include <set>

#include "binary/device/ptx.hpp"
#include "budget/perf_notices.hpp"
#include "compiler/side_commands.hpp"
#include "experiment/built_code.hpp"
#include "figures/logged_warnings.hpp"
#include "names/names.hpp"
#include "probe/host_code.hpp"
#include "source/declarations.hpp"
#include "support/error.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

constexpr Size portable_cluster_blocks = 8;

std::optional<Image> ptx_of_unit(const Measured& measured, const UnitKey& unit, const Arch& arch,
                                 ProbeRunner& probes) {
  const Compile* compile = recorded_compile(measured, unit);
  const auto text = compile != nullptr
                        ? probe_ptx(probes, compile->invocation, compile->source, arch)
                        : std::nullopt;
  return text ? std::optional(read_ptx(*text, compile->invocation.relocatable)) : std::nullopt;
}

void settle_doubt(Kernel& kernel, const Image& ptx) {
  const auto function = std::ranges::find_if(ptx.functions, [&](const Function& other) {
    const ReadableName name = readable(other.mangled);
    return name.name == kernel.name && name.signature == kernel.signature;
  });
  if (function == ptx.functions.end() || !kernel.perf_warnings) return;
  if (!reaches_setmaxnreg(ptx, *function)) {
    std::erase_if(*kernel.perf_warnings,
                  [](const PerfWarning& warning) { return !warning.function; });
  }
  for (PerfWarning& warning : *kernel.perf_warnings) {
    if (!warning.function) warning.function = kernel.mangled;
  }
}

/// Whether the kernel's file has another of its name that cannot come from the same definition.
bool is_overloaded(const Measured& measured, const Kernel& kernel) {
  const std::string name = without_template_arguments(kernel.name);
  const auto is_overload = [&](const Kernel& other) {
    if (other.signature == kernel.signature || other.origin.unit() != kernel.origin.unit() ||
        without_template_arguments(other.name) != name)
      return false;
    return other.name == kernel.name ||
           parameter_types(other.signature).size() != parameter_types(kernel.signature).size();
  };
  return std::ranges::any_of(measured.modules, [&](const Module& module) {
    return std::ranges::any_of(module.kernels, is_overload);
  });
}

/// Each text continues "kernel 'name' ".
Words opt_ins_needed(const Module& module, const Kernel& kernel,
                     const std::optional<Occupancy>& launch) {
  Words needs;
  if (kernel.cluster_blocks > portable_cluster_blocks) {
    needs.push_back(
        formatted("has clusters of {} blocks. More than {} launch only once "
                  "cudaFuncAttributeNonPortableClusterSizeAllowed is set",
                  kernel.cluster_blocks.value_or(0), portable_cluster_blocks));
  }
  const ArchLimits* limits = limits_of(module.arch);
  const Size dynamic = launch ? launch->dynamic_shared : 0;
  const Size total = kernel.shared.value_or(0) + dynamic;
  if (dynamic > 0 && total > hardware::static_shared && limits != nullptr &&
      total <= limits->shared_per_block) {
    needs.push_back(formatted(
        "takes {} bytes of shared memory, {} of them dynamic. More than {} launch only once "
        "cudaFuncAttributeMaxDynamicSharedMemorySize is set",
        commas(total), commas(dynamic), commas(hardware::static_shared)));
  }
  return needs;
}

}  // namespace

void name_warned_kernels(Measured& measured, const std::vector<Rule>& rules, ProbeRunner& probes) {
  for (Module& module : measured.modules) {
    std::map<UnitKey, std::optional<Image>> probed;
    for (Kernel& kernel : module.kernels) {
      if (!has_doubtful_warning(kernel) || !limits_warnings(rules, module, kernel)) continue;
      const auto [entry, is_new] = probed.try_emplace(kernel.origin.unit());
      std::optional<Image>& ptx = entry->second;
      if (is_new) ptx = ptx_of_unit(measured, entry->first, module.arch, probes);
      if (ptx) settle_doubt(kernel, *ptx);
    }
  }
}

std::vector<Note> missing_opt_ins(const Measured& measured, const Judgement& judgement) {
  std::vector<Note> warnings;
  std::set<std::pair<std::string, std::size_t>> told;
  for (std::size_t i = 0; measured.complete && i < measured.modules.size(); ++i) {
    const Module& module = measured.modules[i];
    for (std::size_t k = 0; k < module.kernels.size(); ++k) {
      const Kernel& kernel = module.kernels[k];
      const Words needs =
          opt_ins_needed(module, kernel, judgement.readings.at(i).occupancies.at(k));
      if (needs.empty() || kernel.origin.toolkit ||
          !told.emplace(without_template_arguments(kernel.name), needs.size()).second)
        continue;
      if (warnings.empty() && read_host_code(measured.provenance.files).may_set_attributes)
        return {};
      for (const std::string& need : needs) {
        warnings.push_back(
            {line_without_probes(measured, kernel),
             formatted("kernel '{}' {}, and no host code here calls cudaFuncSetAttribute",
                       shortened(kernel.name), need)});
      }
    }
  }
  return warnings;
}

std::optional<Location> line_without_probes(const Measured& measured, const Kernel& kernel) {
  std::optional<Location> place = kernel.declared_at ? kernel.declared_at : kernel.origin.source;
  if (!place || place->line || recorded_compile(measured, kernel.origin.unit()) == nullptr ||
      is_overloaded(measured, kernel))
    return place;
  try {
    place->line = line_as_written(read_file(measured.roots.absolute(*place)), kernel.name);
  } catch (const Error& error) {
    trace("{} gets no line: {}", kernel.name, error.what());
  }
  return place;
}

}  // namespace cuda_budget
