// Registers are granted by the warp, in steps of 256, from one of an SM's schedulers. That is why
// 65,536 divided by the register count overstates the largest block.
#include "figures/occupancy.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace cuda_budget {
namespace {

constexpr Size unlimited = ~Size{0};

Size warps_in(Size threads) { return round_up(threads, hardware::warp) / hardware::warp; }

Size registers_per_warp(Size registers) {
  return round_up(std::max<Size>(registers, 1) * hardware::warp, 256);
}

Size largest_by_registers(const ArchLimits& limits, Size registers) {
  // The launch check counts four schedulers even on sm_60, so that its kernels also run on sm_61.
  const Size warps = limits.registers_per_block / 4 / registers_per_warp(registers) * 4;
  return registers > hardware::registers_per_thread ? 0 : warps * hardware::warp;
}

Size shared_per_block(const ArchLimits& limits, const Demand& demand) {
  return round_up(demand.shared + demand.dynamic_shared + limits.reserved_shared(),
                  limits.shared_granule());
}

std::pair<Size, Limiter> tightest(const ArchLimits& limits, const Demand& demand, Size threads) {
  if (!can_launch(limits, demand, threads)) return {0, largest_block(limits, demand).limited_by};
  const Size warps = warps_in(threads);
  const Size warps_by_registers = hardware::registers_per_multiprocessor / limits.schedulers() /
                                  registers_per_warp(demand.registers) * limits.schedulers();
  const Size shared = shared_per_block(limits, demand);
  // On a tie the first wins, so what no change to the kernel could lift comes first.
  const std::array<std::pair<Size, Limiter>, 6> bounds{{
      {limits.threads / hardware::warp / warps, Limiter::hardware},
      {limits.blocks, Limiter::block_size},
      {demand.tensor_share == 0 ? unlimited : 128 / demand.tensor_share, Limiter::tensor_memory},
      {warps_by_registers / warps, Limiter::registers},
      {shared == 0 ? unlimited : limits.shared / shared, Limiter::shared_memory},
      {limits.barriers == 0 || demand.barriers == 0 ? unlimited : limits.barriers / demand.barriers,
       Limiter::barriers},
  }};
  return *std::ranges::min_element(bounds, {}, &std::pair<Size, Limiter>::first);
}

double percent_of(const ArchLimits& limits, Size blocks, Size threads) {
  return static_cast<double>(100 * blocks * warps_in(threads) * hardware::warp) /
         static_cast<double>(limits.threads);
}

Size natural_block(const ArchLimits& limits, const Demand& demand) {
  if (demand.required_threads) return *demand.required_threads;
  const Size largest = largest_block(limits, demand).threads;
  if (demand.launch_bound || largest == 0) return std::max<Size>(largest, 1);
  Size best = largest;
  Size most_threads = 0;
  for (Size threads = largest; threads >= hardware::warp && most_threads < limits.threads;
       threads -= hardware::warp) {
    const Size resident = resident_blocks(limits, demand, threads) * threads;
    if (resident > most_threads) std::tie(best, most_threads) = std::pair(threads, resident);
  }
  return best;
}

/// Finds the least that must go for `wanted` blocks to fit.
void add_step(const ArchLimits& limits, const Demand& demand, Size wanted, Occupancy& occupancy) {
  Demand lean = demand;
  lean.registers = lean.shared = lean.dynamic_shared = 0;
  if (resident_blocks(limits, lean, occupancy.threads) < wanted) return;

  lean.registers = std::min(demand.registers, hardware::registers_per_thread);
  while (resident_blocks(limits, lean, occupancy.threads) < wanted) {
    lean.registers = (lean.registers - 1) / 8 * 8;
  }
  if (lean.registers < std::min(demand.registers, demand.least_registers)) return;
  const Size room = limits.shared / wanted / limits.shared_granule() * limits.shared_granule() -
                    limits.reserved_shared();
  lean.shared = std::min({demand.shared + demand.dynamic_shared, room, limits.shared_per_block});
  occupancy.shed_registers = demand.registers - lean.registers;
  occupancy.shed_shared = demand.shared + demand.dynamic_shared - lean.shared;
  occupancy.next_percent =
      percent_of(limits, resident_blocks(limits, lean, occupancy.threads), occupancy.threads);
}

}  // namespace

bool is_overdrawn(const Kernel& kernel) {
  Size asked = 0;
  Size held = 0;
  for (const WarpRole& role : kernel.roles) {
    if (!role.warpgroups || !kernel.registers) return false;
    asked += *role.warpgroups * role.registers;
    held += *role.warpgroups * round_up(*kernel.registers, 8);
  }
  return asked > held;
}

std::optional<Demand> demand_of(const Kernel& kernel, Size dynamic_shared) {
  if (!kernel.registers || !kernel.shared) return std::nullopt;
  return Demand{
      *kernel.registers,   *kernel.shared,       dynamic_shared,
      kernel.barriers,     kernel.launch_bound,  kernel.required_threads,
      kernel.tensor_share, is_overdrawn(kernel), kernel.roles.empty() ? 0 : *kernel.registers};
}

BlockLimit largest_block(const ArchLimits& limits, const Demand& demand) {
  if (demand.shared + demand.dynamic_shared > limits.shared_per_block) {
    return {0, Limiter::shared_memory};
  }
  if (demand.is_overdrawn) return {0, Limiter::warp_roles};
  BlockLimit limit{hardware::threads_per_block, Limiter::hardware};
  if (const Size threads = largest_by_registers(limits, demand.registers);
      threads < limit.threads) {
    limit = {threads, Limiter::registers};
  }
  if (demand.launch_bound && *demand.launch_bound <= limit.threads &&
      *demand.launch_bound < hardware::threads_per_block) {
    limit = {*demand.launch_bound, Limiter::launch_bounds};
  }
  if (!demand.required_threads) return limit;
  if (*demand.required_threads > limit.threads) return {0, limit.limited_by};
  return {*demand.required_threads, Limiter::required_size};
}

bool can_launch(const ArchLimits& limits, const Demand& demand, Size threads) {
  return threads > 0 && threads <= largest_block(limits, demand).threads &&
         demand.required_threads.value_or(threads) == threads;
}

Size registers_for_block(const ArchLimits& limits, Size threads) {
  const Size per_warp =
      limits.registers_per_block / round_up(std::max<Size>(warps_in(threads), 1), 4);
  return std::min(per_warp / 256 * 8, hardware::registers_per_thread);
}

Size resident_blocks(const ArchLimits& limits, const Demand& demand, Size threads) {
  return tightest(limits, demand, threads).first;
}

Occupancy occupancy_of(const ArchLimits& limits, const Demand& demand,
                       std::optional<Size> threads) {
  Occupancy occupancy;
  occupancy.threads = threads ? *threads : natural_block(limits, demand);
  occupancy.dynamic_shared = demand.dynamic_shared;
  std::tie(occupancy.blocks, occupancy.limited_by) = tightest(limits, demand, occupancy.threads);
  occupancy.percent = percent_of(limits, occupancy.blocks, occupancy.threads);
  Demand without_registers = demand;
  without_registers.registers = 0;
  occupancy.ceiling = percent_of(
      limits, resident_blocks(limits, without_registers, occupancy.threads), occupancy.threads);
  add_step(limits, demand, occupancy.blocks + 1, occupancy);
  return occupancy;
}

std::optional<Occupancy> occupancy_of(const ArchLimits& limits, const Kernel& kernel,
                                      const Launch& launch) {
  const auto threads = kernel.required_threads ? kernel.required_threads : product_of(launch.block);
  const auto demand = demand_of(kernel, std::min(launch.dynamic_shared.value_or(0), limits.shared));
  // No SM holds a block that is past the limit. Other faults say nothing of what an SM holds.
  const bool has_figure =
      !launch.fault || (launch.fault == LaunchFault::shared_limit && launch.is_error());
  if (!demand || !threads || !launch.dynamic_shared || !has_figure) return std::nullopt;
  return occupancy_of(limits, *demand, threads);
}

std::optional<Occupancy> usual_occupancy(const ArchLimits& limits, const Kernel& kernel) {
  std::optional<Occupancy> lowest;
  for (const Launch& launch : kernel.launches) {
    const auto own = occupancy_of(limits, kernel, launch);
    if (own && (!lowest || own->percent < lowest->percent)) lowest = own;
  }
  const auto demand = demand_of(kernel);
  if (!lowest && demand) {
    lowest = occupancy_of(limits, *demand, std::nullopt);
    // Shared memory that this figure does not count may forbid the next step.
    if (std::ranges::any_of(kernel.launches,
                            [](const Launch& launch) { return launch.dynamic_shared != 0U; }))
      lowest->next_percent.reset();
  }
  return lowest;
}

void set_block_and_occupancy(const ArchLimits& limits, Kernel& kernel) {
  const auto demand = demand_of(kernel);
  if (!demand) return;
  const BlockLimit block = largest_block(limits, *demand);
  kernel.max_threads_per_block = block.threads;
  kernel.block_limited_by = block.limited_by;
  kernel.occupancy = usual_occupancy(limits, kernel);
}

Occupancy occupancy_aiming_at(const ArchLimits& limits, const Demand& demand, Size threads,
                              double percent) {
  Occupancy occupancy = occupancy_of(limits, demand, threads);
  occupancy.next_percent.reset();
  Size wanted = occupancy.blocks + 1;
  while (wanted <= limits.blocks && percent_of(limits, wanted, threads) < percent) ++wanted;
  add_step(limits, demand, wanted, occupancy);
  return occupancy;
}

OccupancyCurve occupancy_curve(const ArchLimits& limits, Size threads) {
  OccupancyCurve curve{threads, {}};
  for (Size step = 8; step <= 256; step += 8) {
    Demand demand;
    demand.registers = std::min(step, hardware::registers_per_thread);
    const double value = percent_of(limits, resident_blocks(limits, demand, threads), threads);
    if (!curve.steps.empty() && curve.steps.back().percent == value) curve.steps.pop_back();
    curve.steps.push_back({demand.registers, value});
  }
  return curve;
}

Size reserved_for_stack(const ArchLimits& limits, Size stack) {
  if (stack <= hardware::default_stack) return 0;
  return (stack - hardware::default_stack) * limits.threads * limits.typical_multiprocessors;
}

}  // namespace cuda_budget
