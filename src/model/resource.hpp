// The things that can have a budget.
//
// To add one, add an enumerator here and its row in resource.cpp, with the function that gives its
// figure. The rule grammar, the flags, the judge, baselines, the CMake package and the page all
// follow the table.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/arch.hpp"
#include "model/version.hpp"

namespace cuda_budget {

enum class Resource : std::uint8_t {
  cmem,
  gmem,
  regs,
  smem,
  stack,
  spills,
  params,
  literals,
  code,
  fatbin,
  threads,
  occupancy,
  runs_on,
  perf_warnings,
  launch_errors,
};

/// What a figure counts, and so how a limit on it is written.
enum class Scale : std::uint8_t {
  bytes,
  registers,
  threads,
  percent,
  warnings,
  launches,
  gpus,  ///< The limit is a list of GPUs. It is about the whole target, which has no figure for it.
};

/// The amount of one resource. With no value, it is either unbounded or was not measured.
struct Figure {
  std::optional<Size> value;
  bool unbounded = false;
  bool operator==(const Figure&) const = default;
};

// The table's functions read these, and model/module.hpp defines them.
struct Bank;
struct Kernel;
struct Module;
struct Share;

/// One row of the table. A row sets `of_module`, `of_kernel` or `of_target`, and any of the rest
/// that apply.
struct ResourceInfo {
  Resource id;
  std::string_view keyword;
  std::string_view noun;  ///< Messages call it this.
  Scale scale = Scale::bytes;

  Figure (*of_module)(const Module&) = nullptr;
  Figure (*of_kernel)(const Kernel&) = nullptr;
  /// Where a kernel's figure is only a lower bound, this gives the most that the true one can be.
  std::optional<Size> (*upper_bound)(const Kernel&) = nullptr;
  bool of_target = false;  ///< The figure is of the target as a whole, and of no module or kernel.
  /// The symbols that a module's figure is the sum of.
  Bank Module::* bank = nullptr;
  /// The functions or variables that a kernel's figure comes from.
  std::vector<Share> Kernel::* shares = nullptr;
  std::optional<Size> (*hardware_limit)(const Arch&, const Toolkit&) = nullptr;

  /// Its name in a report's module or kernel, and in a baseline. Without one it is not compared.
  std::string_view field = {};
  /// A baseline holds any other figure only if it guards that figure.
  bool in_every_baseline = false;
  std::string_view column = {};    ///< The title of its column in `report`, if it has one.
  std::string_view sort_key = {};  ///< The value of `--sort` that orders kernels by it.

  /// More is better. Such a figure depends on the launch, so the judge works it out for each rule.
  bool at_least = false;
  bool takes_percent = false;    ///< A limit may be a percentage of the hardware limit.
  bool refused_by_link = false;  ///< A device link fails when the figure is past what it allows.
  bool in_passing_line = false;  ///< The one line of a passing build shows it.

  /// Whether a module or a kernel has this figure by itself, with no launch to assume.
  [[nodiscard]] bool has_figure() const { return of_module != nullptr || of_kernel != nullptr; }
  [[nodiscard]] bool can_be_guarded() const {
    return has_figure() || of_target || id == Resource::occupancy;
  }
  /// Whether a baseline with no `GUARD` fails when the figure grows.
  [[nodiscard]] bool guarded_by_default() const { return in_every_baseline && !at_least; }

  [[nodiscard]] bool per_kernel() const {
    return of_module == nullptr && !of_target && scale != Scale::gpus;
  }
};

/// Returns the table, in the order of the enumerators.
std::span<const ResourceInfo> resources();
/// Returns the rows that have a bank.
const std::vector<Resource>& bank_resources();
inline const ResourceInfo& info(Resource resource) {
  return resources()[static_cast<std::size_t>(resource)];
}

/// Returns how much worse a figure has got, in a measure that compares across resources. It is
/// negative for a gain.
double relative_growth(Resource resource, double before, double after);

std::optional<Size> hardware_limit(Resource resource, const Arch& arch, const Toolkit& toolkit);

/// Holds one value for each row of the table.
template <class T>
class PerResource {
 public:
  T& operator[](Resource resource) { return values_.at(static_cast<std::size_t>(resource)); }
  const T& operator[](Resource resource) const {
    return values_.at(static_cast<std::size_t>(resource));
  }

 private:
  std::vector<T> values_ = std::vector<T>(resources().size());
};

}  // namespace cuda_budget
