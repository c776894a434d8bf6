// Whether a launch can work, by the rules that the driver applies. scripts/check-gpu holds them
// against a real one.
#pragma once

#include <optional>
#include <vector>

#include "model/module.hpp"

namespace cuda_budget {

constexpr Size portable_cluster_blocks = 8;
constexpr Size most_cluster_blocks = 16;
constexpr Size warpgroup_threads = 128;

/// Returns what keeps any launch of the kernel from working.
std::optional<LaunchFault> fault_of_kernel(const Kernel& kernel);

/// Sets each launch's occupancy and fault, and the kernel's figures that follow from them.
void judge_launches(Kernel& kernel, const Arch& arch);
/// Does that for every kernel. A launch that works on one of its architectures is excused on the
/// others.
void judge_launches(std::vector<Module>& modules);

/// Returns the warpgroups of the kernel's block, as its launches or its attributes tell.
std::optional<Size> warpgroups_of(const Kernel& kernel);
/// Whether the roles would ask for more registers than the block has, were they shared out in the
/// worst way. Only then must the share of each be known.
bool may_be_overdrawn(const Kernel& kernel);

/// Returns the name of the error that the runtime gives, or "" if the launch itself succeeds.
std::string_view error_for(LaunchFault fault, const Toolkit& toolkit);

}  // namespace cuda_budget
