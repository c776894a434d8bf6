#include "figures/launch_faults.hpp"

#include <algorithm>
#include <map>

#include "figures/occupancy.hpp"

namespace cuda_budget {
namespace {

bool is_outside(const Extents& extents, const std::array<Size, 3>& most) {
  for (std::size_t i = 0; i < extents.size(); ++i) {
    if (extents.at(i) == 0U || extents.at(i) > most.at(i)) return true;
  }
  return false;
}

/// An extent that is not known is at least 1.
Size least_product(Extents extents) {
  for (std::optional<Size>& extent : extents) extent = extent.value_or(1);
  return product_of(extents).value_or(1);
}

bool differ(const Extents& one, const Extents& other) {
  for (std::size_t i = 0; i < one.size(); ++i) {
    if (one.at(i) && other.at(i) && one.at(i) != other.at(i)) return true;
  }
  return false;
}

std::optional<LaunchFault> shared_fault(const Launch& launch, const Kernel& kernel,
                                        const ArchLimits& limits) {
  const Size dynamic = launch.dynamic_shared.value_or(0);
  const Size total = std::min(dynamic, limits.shared) + kernel.shared.value_or(0);
  const OptIns& allowed = launch.opt_ins;
  if (dynamic == 0) return std::nullopt;
  if (total > limits.shared_per_block) return LaunchFault::shared_limit;
  if (allowed.may_allow_any_shared || allowed.dynamic_shared >= dynamic) return std::nullopt;
  // An opt-in can also lower the limit, but only for the launches that come after it.
  if (total <= hardware::static_shared && !allowed.is_latest) return std::nullopt;
  return allowed.dynamic_shared ? LaunchFault::small_opt_in : LaunchFault::no_opt_in;
}

std::optional<LaunchFault> cluster_fault(const Launch& launch, const Kernel& kernel,
                                         const Arch& arch) {
  if (!launch.cluster && (!kernel.cluster || launch.opt_ins.may_set_cluster)) return std::nullopt;
  const Extents cluster = kernel.cluster.value_or(launch.cluster.value_or(Extents{}));
  const Size blocks = least_product(cluster);
  if (arch.number < 90) return blocks > 1 ? std::optional(LaunchFault::no_clusters) : std::nullopt;
  if (launch.cluster && differ(*launch.cluster, cluster)) return LaunchFault::other_cluster;
  if (blocks > most_cluster_blocks) return LaunchFault::cluster_size;
  if (blocks > portable_cluster_blocks && !launch.opt_ins.may_allow_large_clusters)
    return LaunchFault::no_cluster_opt_in;
  for (std::size_t i = 0; i < cluster.size(); ++i) {
    if (launch.grid.at(i).value_or(0) % std::max<Size>(cluster.at(i).value_or(1), 1) != 0)
      return LaunchFault::cluster_grid;
  }
  return std::nullopt;
}

/// The order is the driver's, which decides the error of a launch that has several faults.
std::optional<LaunchFault> fault_of(const Launch& launch, const Kernel& kernel, const Arch& arch) {
  const Size threads = least_product(launch.block);
  if (is_outside(launch.block, {1024, 1024, 64}) || threads > hardware::threads_per_block)
    return LaunchFault::block_shape;
  if (is_outside(launch.grid, {0x7fff'ffff, 65535, 65535})) return LaunchFault::grid_shape;
  const ArchLimits* limits = limits_of(arch);
  if (limits == nullptr) return std::nullopt;
  // With `__block_size__`, a launch names no block of its own, and its grid counts clusters.
  const auto of_cluster =
      kernel.required_threads ? std::nullopt : cluster_fault(launch, kernel, arch);
  if (of_cluster) return of_cluster;
  if (const auto fault = shared_fault(launch, kernel, *limits)) return fault;
  if (threads > kernel.launch_bound.value_or(threads)) return LaunchFault::launch_bound;
  if (kernel.required_threads) {
    const bool is_other =
        product_of(launch.block) && threads > 1 && threads != kernel.required_threads;
    return is_other ? std::optional(LaunchFault::required_block) : fault_of_kernel(kernel);
  }
  if (kernel.registers > registers_for_block(*limits, threads)) return LaunchFault::registers;
  return fault_of_kernel(kernel);
}

/// Code that looks at the GPU or at the kernel may never make the launch where it would fail.
bool may_be_avoided(const Launch& launch, LaunchFault fault) {
  constexpr Size most_shared_of_any_gpu = 227 * Size{1024};
  if (fault == LaunchFault::overdrawn) return false;
  if (launch.follows_a_choice) return true;
  if (fault == LaunchFault::shared_limit) {
    return launch.dynamic_shared <= most_shared_of_any_gpu &&
           (launch.program_asks_for_gpu || launch.tests_its_opt_in);
  }
  if (fault == LaunchFault::no_clusters) return launch.program_asks_for_gpu;
  return (fault == LaunchFault::registers || fault == LaunchFault::launch_bound) &&
         launch.program_asks_for_kernel;
}

/// An inlined function repeats its launches in each caller, so launches that are alike count as
/// often as one function makes them.
void count_errors(Kernel& kernel) {
  using Shape = std::tuple<Extents, std::optional<Size>, std::optional<LaunchFault>>;
  std::map<Shape, std::map<std::string_view, Size>> copies;
  for (const Launch& launch : kernel.launches) {
    if (launch.is_error())
      ++copies[{launch.block, launch.dynamic_shared, launch.fault}][launch.function];
  }
  Size errors = 0;
  for (const auto& [shape, by_function] : copies)
    errors += std::ranges::max_element(by_function, {}, [](const auto& entry) {
                return entry.second;
              })->second;
  if (errors == 0 && fault_of_kernel(kernel)) errors = 1;
  kernel.launch_errors =
      errors > 0 || kernel.are_launches_read ? std::optional(errors) : std::nullopt;
}

}  // namespace

std::optional<Size> warpgroups_of(const Kernel& kernel) {
  std::optional<Size> threads;
  for (const Launch& launch : kernel.launches)
    threads = std::max(threads, product_of(launch.block));
  if (kernel.required_threads || !threads)
    threads = kernel.required_threads ? kernel.required_threads : kernel.launch_bound;
  return threads ? std::optional(round_up(std::min(*threads, hardware::threads_per_block),
                                          warpgroup_threads) /
                                 warpgroup_threads)
                 : std::nullopt;
}

bool may_be_overdrawn(const Kernel& kernel) {
  if (kernel.roles.empty() || !kernel.registers) return false;
  const Size warpgroups = warpgroups_of(kernel).value_or(8);
  const auto [least, most] = std::ranges::minmax(kernel.roles, {}, &WarpRole::registers);
  return least.registers + ((warpgroups - 1) * most.registers) >
         warpgroups * round_up(*kernel.registers, 8);
}

std::optional<LaunchFault> fault_of_kernel(const Kernel& kernel) {
  if (kernel.cluster_blocks > most_cluster_blocks) return LaunchFault::cluster_size;
  return is_overdrawn(kernel) ? std::optional(LaunchFault::overdrawn) : std::nullopt;
}

void judge_launches(Kernel& kernel, const Arch& arch) {
  const ArchLimits* limits = limits_of(arch);
  for (Launch& launch : kernel.launches) {
    launch.fault = fault_of(launch, kernel, arch);
    launch.excuse = launch.fault && may_be_avoided(launch, *launch.fault) ? Excuse::chosen_by_gpu
                                                                          : Excuse::none;
    launch.occupancy.reset();
    launch.resident_blocks.reset();
    if (const auto occupancy =
            limits != nullptr ? occupancy_of(*limits, kernel, launch) : std::nullopt)
      std::tie(launch.occupancy, launch.resident_blocks) =
          std::pair(occupancy->percent, occupancy->blocks);
  }
  count_errors(kernel);
  if (limits != nullptr && (!kernel.launches.empty() || !kernel.roles.empty()))
    set_block_and_occupancy(*limits, kernel);
}

void judge_launches(std::vector<Module>& modules) {
  std::map<std::pair<UnitKey, std::string_view>, std::vector<Kernel*>> versions;
  for (Module& module : modules) {
    for (Kernel& kernel : module.kernels) {
      judge_launches(kernel, module.arch);
      if (!kernel.launches.empty())
        versions[{kernel.origin.unit(), kernel.mangled}].push_back(&kernel);
    }
  }
  for (const auto& entry : versions) {
    for (Kernel* kernel : entry.second) {
      for (std::size_t i = 0; i < kernel->launches.size(); ++i) {
        // PTX has no registers yet, so it cannot show that they suffice.
        const auto works = [&](const Kernel* other) {
          return i < other->launches.size() && !other->launches[i].fault &&
                 (other->registers || kernel->launches[i].fault != LaunchFault::registers);
        };
        if (kernel->launches[i].is_error() && kernel->launches[i].fault != LaunchFault::overdrawn &&
            std::ranges::any_of(entry.second, works))
          kernel->launches[i].excuse = Excuse::other_arch;
      }
      count_errors(*kernel);
    }
  }
}

std::string_view error_for(LaunchFault fault, const Toolkit& toolkit) {
  if (fault == LaunchFault::overdrawn) return {};
  if (fault == LaunchFault::registers) return "cudaErrorLaunchOutOfResources";
  if (fault >= LaunchFault::no_clusters) return "cudaErrorInvalidClusterSize";
  return fault <= LaunchFault::grid_shape && toolkit_before(toolkit, {13, 0})
             ? "cudaErrorInvalidConfiguration"
             : "cudaErrorInvalidValue";
}

}  // namespace cuda_budget
