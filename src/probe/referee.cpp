#include "probe/referee.hpp"

#include <algorithm>

#include "figures/launch_faults.hpp"
#include "figures/occupancy.hpp"

namespace cuda_budget {
namespace {

/// Returns the largest value up to `most` that `is_enough`, which must hold for all below it too.
template <class Predicate>
std::optional<Size> largest_that(Size most, Predicate is_enough) {
  if (!is_enough(0)) return std::nullopt;
  Size low = 0;
  while (low < most) {
    const Size middle = most - (most - low) / 2;
    if (is_enough(middle)) {
      low = middle;
    } else {
      most = middle - 1;
    }
  }
  return low;
}

}  // namespace

ModuleJudgement Referee::judge(const Kernel& variant) const {
  Module module;
  module.arch = subject_.module->arch;
  module.kind = subject_.module->kind;
  module.toolkit = subject_.module->toolkit;
  module.kernels = {variant};
  module.kernels.front().occupancy.reset();
  return judge_module(module, *rules_);
}

std::set<Resource> Referee::failing(const Kernel& variant) const {
  std::set<Resource> failed;
  for (const Violation& violation : judge(variant).violations) {
    if (violation.breach == Breach::over || violation.breach == Breach::unbounded)
      failed.insert(violation.resource);
  }
  return failed;
}

/// Where the shares of the roles are not known, any fewer registers at the start may be too few.
bool Referee::spoils_a_launch(const Kernel& variant) const {
  const Kernel& built = *subject_.kernel;
  const bool is_cleared =
      !variant.roles.empty() && variant.roles.front().warpgroups && !is_overdrawn(variant);
  if (variant.registers < built.registers && may_be_overdrawn(variant) && !is_cleared) return true;
  return !std::ranges::equal(
      variant.launches, built.launches,
      [](const Launch& now, const Launch& then) { return !now.fault || then.fault; });
}

std::set<Resource> Referee::broken_by(const Kernel& variant) const {
  std::set<Resource> broken = failing(variant);
  for (const Resource resource : failing(*subject_.kernel)) broken.erase(resource);
  return broken;
}

bool Referee::meets_budget(const Kernel& variant) const {
  if (spoils_a_launch(variant)) return false;
  if (subject_.violation == nullptr) return true;
  const Violation& violation = *subject_.violation;
  if (failing(variant).contains(violation.resource)) return false;
  // A baseline and the toolchain set limits too, which no rule holds.
  const double limit = violation.limit.value_or(0);
  if (violation.resource == Resource::occupancy) return occupancy_percent(variant) >= limit;
  if (violation.resource == Resource::threads)
    return largest_block_of(variant) >= static_cast<Size>(limit);
  // The limit of a link that failed is the kernel's cap, and the change may have raised that.
  if (violation.resource == Resource::regs && violation.toolchain_limit) {
    return variant.registers <= variant.register_cap.value_or(hardware::registers_per_thread);
  }
  const auto figure = figure_of(variant, violation.resource).value;
  return figure && static_cast<double>(*figure) <= limit;
}

std::optional<Size> Referee::largest_block_of(const Kernel& variant) const {
  const ArchLimits* limits = limits_of(subject_.module->arch);
  const auto demand =
      demand_of(variant, subject_.violation != nullptr ? subject_.violation->dynamic_shared : 0);
  if (limits == nullptr || !demand) return std::nullopt;
  return largest_block(*limits, *demand).threads;
}

std::optional<double> Referee::occupancy_percent(const Kernel& variant) const {
  const std::optional<Occupancy> occupancy = judge(variant).readings.occupancies.front();
  return occupancy ? std::optional(occupancy->percent) : std::nullopt;
}

std::optional<double> Referee::amount_of(const Kernel& variant) const {
  const Resource resource = subject_.violation->resource;
  if (resource == Resource::occupancy) return occupancy_percent(variant);
  const auto amount = resource == Resource::threads ? largest_block_of(variant)
                                                    : figure_of(variant, resource).value;
  return amount ? std::optional(static_cast<double>(*amount)) : std::nullopt;
}

void Referee::find_least_change(Inquiry& inquiry) const {
  const Violation& violation = *subject_.violation;
  if (violation.resource == Resource::regs && violation.limit) {
    const auto limit = static_cast<Size>(*violation.limit);
    inquiry.most_registers = std::min(limit, violation.toolchain_limit.value_or(limit));
  }
  if (!info(violation.resource).at_least || !demand_of(*subject_.kernel)) return;
  Kernel lean = *subject_.kernel;
  const auto most_of = [&](std::optional<Size> Kernel::* figure) {
    return lean.*figure = largest_that((subject_.kernel->*figure).value_or(0), [&](Size value) {
             lean.*figure = value;
             return meets_budget(lean);
           });
  };
  // Registers and shared memory each set a limit of their own, so each can be found alone.
  lean.registers = 0;
  inquiry.most_shared = most_of(&Kernel::shared);
  if (inquiry.most_shared) inquiry.most_registers = most_of(&Kernel::registers);
}

}  // namespace cuda_budget
