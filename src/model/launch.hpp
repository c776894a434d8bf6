// A launch of a kernel that the host code makes, and why one cannot work.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/arch.hpp"
#include "model/location.hpp"

namespace cuda_budget {

/// The x, y and z of a grid, block or cluster. Each has no value if it is decided at run time.
using Extents = std::array<std::optional<Size>, 3>;

/// It has no value unless all three are known.
inline std::optional<Size> product_of(const Extents& extents) {
  constexpr Size most = Size{1} << 31U;
  Size product = 1;
  for (const std::optional<Size>& extent : extents) {
    if (!extent) return std::nullopt;
    product = std::min(product * std::min(*extent, most), most);
  }
  return product;
}

enum class LaunchFault : std::uint8_t {
  block_shape,  ///< An extent is 0, or the block is past the hardware's limits.
  grid_shape,
  launch_bound,
  required_block,
  registers,
  shared_limit,
  no_opt_in,
  small_opt_in,
  no_clusters,  ///< The architecture has none.
  cluster_size,
  no_cluster_opt_in,
  other_cluster,  ///< The launch names another cluster than the kernel does.
  cluster_grid,   ///< The grid is no multiple of the cluster.
  overdrawn,      ///< The launch succeeds, and a `setmaxnreg` waits for ever.
};

/// Why a launch with a fault may never fail in use.
enum class Excuse : std::uint8_t { none, other_arch, chosen_by_gpu };

/// A call in a host file.
struct HostPlace {
  Path file;
  std::optional<std::string> member;
  std::string section;
  Size offset = 0;
  auto operator<=>(const HostPlace&) const = default;
};

/// What the host code allows a kernel through `cudaFuncSetAttribute`.
struct OptIns {
  std::optional<Size> dynamic_shared = std::nullopt;
  bool may_allow_any_shared = false;  ///< Some amount, or some kernel, was not read.
  bool may_allow_large_clusters = false;
  bool may_set_cluster = false;
  bool is_latest = false;  ///< `dynamic_shared` was set just before the launch.
};

struct Launch {
  Extents grid;
  Extents block;
  std::optional<Size> dynamic_shared;
  std::optional<Extents> cluster;  ///< It is set if the launch names one.
  bool is_cooperative = false;
  std::string function;  ///< The host function that makes it.

  /// These four are for the architecture of the kernel's module.
  std::optional<double> occupancy;
  std::optional<Size> resident_blocks;  ///< On each multiprocessor.
  std::optional<LaunchFault> fault;
  Excuse excuse = Excuse::none;

  /// The rest is not stored.
  OptIns opt_ins;
  std::vector<HostPlace> calls;       ///< The launch itself, and then the calls that lead to it.
  bool follows_a_choice = false;      ///< A branch on the GPU's properties comes before it.
  bool tests_its_opt_in = false;      ///< A branch on whether an opt-in succeeded comes before it.
  bool program_asks_for_gpu = false;  ///< Some host code asks what GPU it has.
  bool program_asks_for_kernel = false;  ///< Some host code asks what this kernel can launch with.

  [[nodiscard]] bool is_error() const { return fault && excuse == Excuse::none; }
};

/// The warpgroups that a `setmaxnreg` gives one count of registers.
struct WarpRole {
  Size registers = 0;
  std::optional<Size> warpgroups = std::nullopt;  ///< It is set where it had to be worked out.
};

/// How much of a target's host code could be read.
struct LaunchCount {
  Size found = 0;
  Size read = 0;  ///< Those whose kernel and block are known.
};

}  // namespace cuda_budget
