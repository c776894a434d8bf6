// Whether a block can launch, and how many fit on a multiprocessor.
#pragma once

#include <optional>

#include "model/module.hpp"

namespace cuda_budget {

/// What a kernel needs of a multiprocessor.
struct Demand {
  Size registers = 0;
  Size shared = 0;
  Size dynamic_shared = 0;
  Size barriers = 0;
  std::optional<Size> launch_bound;
  std::optional<Size> required_threads;
  Size tensor_share = 0;
  bool is_overdrawn = false;
  Size least_registers = 0;  ///< With fewer at its start, a kernel that has roles may hang.
};

/// Whether the counts that its warpgroups set are known to add up to more than they start with.
bool is_overdrawn(const Kernel& kernel);

/// None if its registers or shared memory were not measured.
std::optional<Demand> demand_of(const Kernel& kernel, Size dynamic_shared = 0);

struct BlockLimit {
  Size threads = 0;
  Limiter limited_by = Limiter::hardware;
};

/// Dynamic shared memory past 48 KiB is taken to have the opt-in.
BlockLimit largest_block(const ArchLimits& limits, const Demand& demand);
bool can_launch(const ArchLimits& limits, const Demand& demand, Size threads);
/// The most registers with which a block of `threads` can launch.
Size registers_for_block(const ArchLimits& limits, Size threads);

/// 0 if such a block cannot launch.
Size resident_blocks(const ArchLimits& limits, const Demand& demand, Size threads);
/// With no `threads`: at the kernel's required size or launch bound, else at its best block size.
Occupancy occupancy_of(const ArchLimits& limits, const Demand& demand, std::optional<Size> threads);
/// There is none unless the launch's block and shared memory are known.
std::optional<Occupancy> occupancy_of(const ArchLimits& limits, const Kernel& kernel,
                                      const Launch& launch);
/// Returns the lowest occupancy among the kernel's launches that work, or else that of its best
/// block.
std::optional<Occupancy> usual_occupancy(const ArchLimits& limits, const Kernel& kernel);
void set_block_and_occupancy(const ArchLimits& limits, Kernel& kernel);
/// Gives the occupancy of blocks of `threads`. Its next step is the least change that gives
/// `percent`. It has no next step if no change to registers or shared memory does.
Occupancy occupancy_aiming_at(const ArchLimits& limits, const Demand& demand, Size threads,
                              double percent);
OccupancyCurve occupancy_curve(const ArchLimits& limits, Size threads);

/// What the driver sets aside on the architecture's typical GPU for a stack of this size.
Size reserved_for_stack(const ArchLimits& limits, Size stack);

}  // namespace cuda_budget
