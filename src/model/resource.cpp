#include "model/resource.hpp"

#include <algorithm>
#include <array>

#include "model/module.hpp"

namespace cuda_budget {
namespace {

template <Size bytes>
std::optional<Size> everywhere(const Arch& /*arch*/, const Toolkit& /*toolkit*/) {
  return bytes;
}

/// Only `a` targets may hold more than 48 KiB statically.
std::optional<Size> static_shared_limit(const Arch& arch, const Toolkit& /*toolkit*/) {
  const ArchLimits* limits = limits_of(arch);
  return limits != nullptr && arch.suffix == 'a' ? limits->shared_per_block
                                                 : hardware::static_shared;
}

std::optional<Size> argument_limit(const Arch& arch, const Toolkit& toolkit) {
  return arch.number < 70 || toolkit_before(toolkit, {12, 1}) ? 4096 : 32764;
}

template <std::optional<Size> Kernel::* member>
Figure kernel_member(const Kernel& kernel) {
  return {kernel.*member};
}

template <Bank Module::* bank>
Figure bank_total(const Module& module) {
  return {(module.*bank).used};
}

Figure stack_of(const Kernel& kernel) {
  return {kernel.stack, kernel.stack_state == StackState::unbounded};
}

std::optional<Size> stack_bound(const Kernel& kernel) {
  return kernel.stack_state == StackState::may_be_low ? std::optional(~Size{0}) : std::nullopt;
}

Figure perf_warnings_of(const Kernel& kernel) {
  const auto& warnings = kernel.perf_warnings;
  const auto is_certain = [](const PerfWarning& warning) { return warning.function.has_value(); };
  if (!warnings || !std::ranges::all_of(*warnings, is_certain)) return {};
  return {warnings->size()};
}

constexpr auto resource_table = std::to_array<ResourceInfo>({
    {.id = Resource::cmem,
     .keyword = "CMEM",
     .noun = "constant memory",
     .of_module = bank_total<&Module::constant>,
     .bank = &Module::constant,
     .hardware_limit = everywhere<hardware::constant_bank>,
     .field = "constant",
     .in_every_baseline = true,
     .column = "constant",
     .takes_percent = true,
     .refused_by_link = true,
     .in_passing_line = true},
    {.id = Resource::gmem,
     .keyword = "GMEM",
     .noun = "static device memory",
     .of_module = bank_total<&Module::global>,
     .bank = &Module::global,
     .field = "global",
     .in_every_baseline = true,
     .column = "global"},
    {.id = Resource::regs,
     .keyword = "REGS",
     .noun = "registers",
     .scale = Scale::registers,
     .of_kernel = kernel_member<&Kernel::registers>,
     .shares = &Kernel::register_chain,
     .hardware_limit = everywhere<hardware::registers_per_thread>,
     .field = "registers",
     .in_every_baseline = true,
     .column = "regs",
     .sort_key = "registers",
     .takes_percent = true,
     .refused_by_link = true,
     .in_passing_line = true},
    {.id = Resource::smem,
     .keyword = "SMEM",
     .noun = "shared memory",
     .of_kernel = kernel_member<&Kernel::shared>,
     .shares = &Kernel::shared_variables,
     .hardware_limit = static_shared_limit,
     .field = "shared",
     .in_every_baseline = true,
     .column = "shared",
     .sort_key = "shared",
     .takes_percent = true,
     .refused_by_link = true},
    {.id = Resource::stack,
     .keyword = "STACK",
     .noun = "stack",
     .of_kernel = stack_of,
     .upper_bound = stack_bound,
     .shares = &Kernel::stack_path,
     .hardware_limit = everywhere<hardware::stack>,
     .field = "stack",
     .in_every_baseline = true,
     .column = "stack",
     .sort_key = "stack"},
    {.id = Resource::spills,
     .keyword = "SPILLS",
     .noun = "spill stores",
     .of_kernel = kernel_member<&Kernel::spill_stores>,
     .upper_bound = [](const Kernel& kernel) { return kernel.spill_stores_at_most; },
     .shares = &Kernel::spill_functions,
     .field = "spill_stores",
     .in_every_baseline = true,
     .column = "spills",
     .sort_key = "spills"},
    {.id = Resource::params,
     .keyword = "PARAMS",
     .noun = "arguments",
     .of_kernel = kernel_member<&Kernel::params>,
     .hardware_limit = argument_limit,
     .field = "params",
     .in_every_baseline = true,
     .column = "params",
     .sort_key = "params",
     .takes_percent = true},
    {.id = Resource::literals,
     .keyword = "LITERALS",
     .noun = "literals",
     .of_kernel = kernel_member<&Kernel::literals>,
     .shares = &Kernel::literal_functions,
     .hardware_limit = everywhere<hardware::constant_bank>,
     .field = "literals",
     .in_every_baseline = true,
     .column = "literals",
     .sort_key = "literals",
     .takes_percent = true,
     .refused_by_link = true},
    {.id = Resource::code,
     .keyword = "CODE",
     .noun = "machine code",
     .of_kernel = kernel_member<&Kernel::code>,
     .field = "code",
     .column = "code",
     .sort_key = "code"},
    {.id = Resource::fatbin, .keyword = "FATBIN", .noun = "device code", .of_target = true},
    {.id = Resource::threads,
     .keyword = "THREADS",
     .noun = "largest block",
     .scale = Scale::threads,
     .of_kernel = kernel_member<&Kernel::max_threads_per_block>,
     .hardware_limit = everywhere<hardware::threads_per_block>,
     .field = "max_threads_per_block",
     .in_every_baseline = true,
     .column = "block",
     .sort_key = "threads",
     .at_least = true},
    {.id = Resource::occupancy,
     .keyword = "OCCUPANCY",
     .noun = "occupancy",
     .scale = Scale::percent,
     .hardware_limit = everywhere<100>,
     .at_least = true},
    {.id = Resource::runs_on, .keyword = "RUNS_ON", .noun = "code for a GPU", .scale = Scale::gpus},
    {.id = Resource::perf_warnings,
     .keyword = "PERF_WARNINGS",
     .noun = "performance warnings",
     .scale = Scale::warnings,
     .of_kernel = perf_warnings_of},
    {.id = Resource::launch_errors,
     .keyword = "LAUNCH_ERRORS",
     .noun = "failing launches",
     .scale = Scale::launches,
     .of_kernel = kernel_member<&Kernel::launch_errors>},
});

constexpr bool rows_follow_enumerators() {
  for (std::size_t i = 0; i < resource_table.size(); ++i) {
    if (static_cast<std::size_t>(resource_table.at(i).id) != i) return false;
  }
  return true;
}
static_assert(rows_follow_enumerators());

}  // namespace

std::span<const ResourceInfo> resources() { return resource_table; }

const std::vector<Resource>& bank_resources() {
  static const std::vector<Resource> banks = [] {
    std::vector<Resource> found;
    for (const ResourceInfo& row : resource_table) {
      if (row.bank != nullptr) found.push_back(row.id);
    }
    return found;
  }();
  return banks;
}

double relative_growth(Resource resource, double before, double after) {
  const ResourceInfo& row = info(resource);
  // Growth from 0 would be infinite as a share, however few bytes it is.
  const bool is_per_thread = resource == Resource::stack || resource == Resource::spills;
  const double bytes = is_per_thread ? 64 : 1024;
  return (row.at_least ? before - after : after - before) /
         std::max(before, row.scale == Scale::bytes ? bytes : 1);
}

std::optional<Size> hardware_limit(Resource resource, const Arch& arch, const Toolkit& toolkit) {
  const auto limit = info(resource).hardware_limit;
  return limit == nullptr ? std::nullopt : limit(arch, toolkit);
}

}  // namespace cuda_budget
