#include "figures/register_caps.hpp"

#include <algorithm>

#include "figures/occupancy.hpp"

namespace cuda_budget {
namespace {

/// Registers are handed out in steps of this many for each thread.
constexpr Size register_step = 8;

}  // namespace

Size registers_for_blocks(const ArchLimits& limits, Size threads, Size blocks) {
  Demand demand;
  demand.registers = hardware::registers_per_thread;
  while (demand.registers > 0 && resident_blocks(limits, demand, threads) < blocks) {
    demand.registers = (demand.registers - 1) / register_step * register_step;
  }
  return demand.registers;
}

Size most_blocks(const ArchLimits& limits, Size threads) {
  return std::min(limits.blocks,
                  limits.threads / round_up(std::max<Size>(threads, 1), hardware::warp));
}

std::optional<LaunchAttributes> capping_attributes(const ArchLimits& limits,
                                                   const CapRequest& request) {
  if (const auto threads = request.current.max_threads) {
    for (Size blocks = 1; blocks <= most_blocks(limits, *threads); ++blocks) {
      if (registers_for_blocks(limits, *threads, blocks) > request.registers) continue;
      return LaunchAttributes{threads, blocks, request.current.max_cluster_blocks, {}};
    }
  }
  if (!request.has_maxnreg || request.registers < limits.lowest_register_cap()) return std::nullopt;
  return LaunchAttributes{{}, {}, {}, request.registers};
}

std::vector<LaunchAttributes> looser_attributes(const ArchLimits& limits,
                                                const LaunchAttributes& current) {
  std::vector<LaunchAttributes> looser;
  if (current.max_registers) {
    for (Size cap = round_up(*current.max_registers + 1, register_step);
         cap < hardware::registers_per_thread; cap += register_step) {
      looser.push_back({{}, {}, {}, cap});
    }
    looser.push_back({{}, {}, {}, hardware::registers_per_thread});
  }
  if (!current.max_threads) return looser;
  // With no second argument ptxas chooses a cap of its own, and asking for one block lifts it.
  const Size threads = *current.max_threads;
  const Size blocks = std::min(current.min_blocks.value_or(2), most_blocks(limits, threads) + 1);
  Size cap = current.min_blocks ? registers_for_blocks(limits, threads, blocks) : 0;
  for (Size fewer = blocks; fewer-- > 1;) {
    if (registers_for_blocks(limits, threads, fewer) == cap) continue;
    cap = registers_for_blocks(limits, threads, fewer);
    looser.push_back({threads, fewer, current.max_cluster_blocks, {}});
  }
  return looser;
}

}  // namespace cuda_budget
