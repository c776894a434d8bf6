#include "probe/launch_checks.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "binary/device/function_code.hpp"
#include "binary/device/ptx.hpp"
#include "budget/notices.hpp"
#include "compiler/disassembly.hpp"
#include "compiler/side_commands.hpp"
#include "compiler/toolkit.hpp"
#include "experiment/built_code.hpp"
#include "figures/launch_faults.hpp"
#include "figures/logged_warnings.hpp"
#include "lines/warp_roles.hpp"
#include "names/names.hpp"
#include "source/declarations.hpp"
#include "support/error.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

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

MachineCode disassembled(const Measured& measured, const FunctionId& kernel, ProbeRunner& probes) {
  const Compile* compile = recorded_compile(measured, kernel.unit);
  const auto nvdisasm = find_toolkit_program(
      "nvdisasm",
      compile != nullptr && !compile->invocation.barred ? &compile->invocation : nullptr);
  const std::optional<BuiltCode> built = find_built_code(measured, kernel);
  const auto function = built ? find_function(ElfFile(built->cubin), kernel.mangled) : std::nullopt;
  if (!nvdisasm || !built || !function) return {};
  Probe probe = disassembly_probe(*nvdisasm, fit_for_nvdisasm(built->cubin), function->symbol);
  probe.measures = true;
  return read_disassembly(probes.run(probe).run.output);
}

/// Returns false unless the role of every warpgroup was found.
bool share_out_roles(Kernel& kernel, Size warpgroups, const MachineCode& code) {
  const ControlFlow flow(code);
  std::map<Size, Size> shares;
  for (Size i = 0; i < warpgroups; ++i) {
    const std::optional<Size> registers = role_of_warpgroup(flow, i);
    if (!registers) return false;
    ++shares[*registers];
  }
  for (WarpRole& role : kernel.roles) role.warpgroups = shares[role.registers];
  return true;
}

/// Only in such a block does `threadIdx.x` tell a thread's warpgroup.
bool has_flat_blocks(const Kernel& kernel) {
  return std::ranges::none_of(kernel.launches, [](const Launch& launch) {
    return launch.block[1] > 1U || launch.block[2] > 1U;
  });
}

/// A library may hold hundreds of such kernels, and each takes nvdisasm seconds. So one that was
/// built elsewhere is read only if a rule asks about its launch.
bool are_roles_wanted(const Measured& measured, const std::vector<Rule>& rules,
                      const Module& module, const Kernel& kernel) {
  constexpr std::array about_launch{Resource::threads, Resource::occupancy,
                                    Resource::launch_errors};
  return recorded_compile(measured, kernel.origin.unit()) != nullptr ||
         std::ranges::any_of(about_launch, [&](Resource resource) {
           return is_limited(resource, rules, module, kernel);
         });
}

}  // namespace

void name_warned_kernels(Measured& measured, const std::vector<Rule>& rules, ProbeRunner& probes) {
  for (Module& module : measured.modules) {
    std::map<UnitKey, std::optional<Image>> probed;
    for (Kernel& kernel : module.kernels) {
      if (!has_doubtful_warning(kernel) ||
          !is_limited(Resource::perf_warnings, rules, module, kernel))
        continue;
      const auto [entry, is_new] = probed.try_emplace(kernel.origin.unit());
      std::optional<Image>& ptx = entry->second;
      if (is_new) ptx = ptx_of_unit(measured, entry->first, module.arch, probes);
      if (ptx) settle_doubt(kernel, *ptx);
    }
  }
}

void count_warp_roles(Measured& measured, const std::vector<Rule>& rules, ProbeRunner& probes) {
  bool has_counted = false;
  for (Module& module : measured.modules) {
    for (Kernel& kernel : module.kernels) {
      const Size warpgroups = warpgroups_of(kernel).value_or(0);
      if (measured.saved || kernel.origin.toolkit || !may_be_overdrawn(kernel) ||
          kernel.roles.front().warpgroups || warpgroups == 0 || !has_flat_blocks(kernel) ||
          !are_roles_wanted(measured, rules, module, kernel))
        continue;
      try {
        has_counted |= share_out_roles(kernel, warpgroups,
                                       disassembled(measured, id_of(module, kernel), probes));
      } catch (const Error& error) {
        trace("the roles of {} are not counted: {}", kernel.name, error.what());
      }
    }
  }
  if (has_counted) judge_launches(measured.modules);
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
