#include "budget/limits.hpp"

#include <algorithm>
#include <cmath>

#include "figures/occupancy.hpp"

namespace cuda_budget {
namespace {

std::optional<double> as_double(std::optional<Size> value) {
  return value ? std::optional(static_cast<double>(*value)) : std::nullopt;
}

std::string why_not_measured(const Module& module, Resource resource) {
  if (module.code == Code::lto && module.part.is_embedded()) {
    return "the program carries LTO IR as data, which becomes machine code only at run time";
  }
  if (module.code == Code::lto) {
    return "LTO objects hold no machine code until they are linked. Put the budget on the target "
           "that links them";
  }
  if (module.code != Code::machine && resource != Resource::launch_errors) {
    return formatted(
        "there is only {} for {}, which the driver compiles at run time. Build machine code for "
        "it, or narrow the rule with ARCHS",
        module.code == Code::ptx ? "PTX" : "Tile IR", module.arch.name());
  }
  if (resource == Resource::spills) {
    return "this code does not mark its spills, and no log of ptxas could be tied to it.\n"
           "CUDA 12.9 and later mark them for sm_70 and later. Other code needs the record that "
           "the "
           "CudaBudget launcher writes when it runs the compiler itself";
  }
  if (resource == Resource::perf_warnings) {
    return "ptxas's warnings are known only from the log of a compile through the launcher, with "
           "no -w. There is no such log for this code";
  }
  if (resource == Resource::launch_errors) {
    return "the host code that launches it could not be read. That needs ELF files for x86-64 or\n"
           "AArch64 that are not stripped, and that hold machine code and not only a host "
           "compiler's LTO";
  }
  if (limits_of(module.arch) == nullptr) {
    return formatted("this release of CudaBudget does not know the limits of {}",
                     module.arch.name());
  }
  return "the binary does not record it";
}

/// How much of its limit a gauge takes, where more than 1 is a violation.
double pressure(const Gauge& gauge) {
  if (!gauge.used) return gauge.unbounded ? 1e18 : 1e17;
  const double scale = gauge.limit.value_or(as_double(gauge.hardware_limit).value_or(1));
  if (info(gauge.resource).at_least) return scale / std::max(*gauge.used, 1e-9);
  return *gauge.used / std::max(scale, 1e-9);
}

const Rule* winner(const std::vector<const Rule*>& rules, Resource resource) {
  const auto last = std::find_if(rules.rbegin(), rules.rend(), [&](const Rule* rule) {
    return rule->limits[resource].has_value();
  });
  return last == rules.rend() ? nullptr : *last;
}

class ModuleJudge {
 public:
  explicit ModuleJudge(const Module& module) : module_(&module) {
    for (const ResourceInfo& resource : resources())
      hardware_limits_[resource.id] = hardware_limit(resource.id, module.arch, module.toolkit);
  }

  ModuleJudgement judge(const std::vector<Rule>& all_rules) && {
    std::vector<const Rule*> rules;
    for (const Rule& rule : all_rules) {
      // The defaults reach every target, and unlinked code counts again in the link that takes it.
      if (rule.covers(module_->arch) &&
          (!rule.is_default || module_->kind != ModuleKind::unlinked)) {
        rules.push_back(&rule);
      }
    }
    for (const ResourceInfo& resource : resources()) {
      if (resource.of_target) continue;
      // Where the kernels are hidden, a limit on them fails for the module as a whole.
      if (resource.scale == Scale::gpus || (resource.per_kernel() && !hides_kernels(module_->code)))
        continue;
      judge_figure(winner(rules, resource.id), nullptr,
                   gauge_of(resource.id, figure_of(*module_, resource.id)));
    }
    for (const Kernel& kernel : module_->kernels) {
      result_.readings.occupancies.push_back(kernel.occupancy);
      if (kernel.origin.toolkit) continue;
      judge_kernel(kernel, rules_for(kernel, rules));
    }
    for (const ResourceInfo& resource : resources()) {
      if (auto& fullest = fullest_[resource.id])
        result_.readings.gauges.push_back(std::move(fullest->gauge));
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] Gauge gauge_of(Resource resource, const Figure& figure) const {
    return {resource, as_double(figure.value),    figure.unbounded,
            {},       hardware_limits_[resource], {}};
  }

  void judge_kernel(const Kernel& kernel, const std::vector<const Rule*>& rules) {
    for (const ResourceInfo& resource : resources()) {
      if (resource.per_kernel() && !resource.at_least) {
        judge_figure(winner(rules, resource.id), &kernel,
                     gauge_of(resource.id, figure_of(kernel, resource.id)));
      }
    }
    judge_launch(kernel, rules);
  }

  /// The largest block and occupancy depend on each other's rules, through the block size and the
  /// dynamic shared memory.
  void judge_launch(const Kernel& kernel, const std::vector<const Rule*>& rules) {
    const Rule* block_rule = winner(rules, Resource::threads);
    const Rule* occupancy_rule = winner(rules, Resource::occupancy);
    const std::optional<AskedLaunch> launch = launch_asked_by(rules);
    const std::optional<Size> threads = launch ? launch->threads : std::nullopt;

    const ArchLimits* limits = limits_of(module_->arch);
    Gauge block = gauge_of(Resource::threads, {});
    Gauge occupancy = gauge_of(Resource::occupancy, {});
    bool wrong_size = false;
    if (auto demand = demand_of(kernel); demand && limits != nullptr) {
      if (block_rule != nullptr) demand->dynamic_shared = block_rule->dynamic_shared;
      block.used = as_double(largest_block(*limits, *demand).threads);
      wrong_size = threads && !can_launch(*limits, *demand, *threads);
      if (launch) demand->dynamic_shared = launch->dynamic_shared;
      auto& at_launch = result_.readings.occupancies.back();
      if (launch) at_launch = occupancy_of(*limits, *demand, threads);
      if (!at_launch) at_launch = usual_occupancy(*limits, kernel);
      occupancy.used = at_launch.value_or(Occupancy{}).percent;
    }
    judge_figure(block_rule, &kernel, block, wrong_size);
    judge_figure(occupancy_rule, &kernel, occupancy);
  }

  static std::optional<Breach> breach_of(const Rule& rule, const Kernel* kernel, const Gauge& gauge,
                                         bool forced) {
    if (!gauge.used || !gauge.limit) {
      return gauge.unbounded ? Breach::unbounded : Breach::not_measured;
    }
    const bool at_least = info(gauge.resource).at_least;
    const double demand = at_least ? *gauge.limit : *gauge.used;
    const double supply = at_least ? *gauge.used : *gauge.limit;
    if (demand > supply || forced) return Breach::over;
    if (kernel != nullptr && as_double(upper_bound_of(*kernel, gauge.resource)) > gauge.limit) {
      return Breach::may_be_low;
    }
    // A figure at its ceiling is not near a limit, and only registers can shrink a block size.
    const bool can_slip =
        !at_least ||
        (kernel != nullptr && supply < as_double(gauge.hardware_limit) &&
         (gauge.resource != Resource::threads || kernel->block_limited_by == Limiter::registers));
    if (rule.warn_at && can_slip && demand > 0 && demand * 100 >= supply * *rule.warn_at) {
      return Breach::near;
    }
    return std::nullopt;
  }

  void judge_figure(const Rule* rule, const Kernel* kernel, Gauge gauge, bool forced = false) {
    const bool spared = rule != nullptr && rule->spares_ptx && module_->code == Code::ptx &&
                        !gauge.used && !gauge.unbounded;
    if (rule != nullptr && !spared) {
      const Limit limit = rule->limits[gauge.resource].value_or(Limit{});
      gauge.limit =
          limit.of_hardware
              ? std::floor(limit.value * as_double(gauge.hardware_limit).value_or(0) / 100)
              : limit.value;
      if (const auto breach = breach_of(*rule, kernel, gauge, forced)) {
        record(*rule, kernel, gauge, *breach);
      }
    }
    const std::pair rank(gauge.limit.has_value(), pressure(gauge));
    auto& fullest = fullest_[gauge.resource];
    if (fullest && rank <= fullest->rank) return;
    if (kernel != nullptr) gauge.kernel = kernel->name;
    fullest = {rank, std::move(gauge)};
  }

  void record(const Rule& rule, const Kernel* kernel, const Gauge& gauge, Breach breach) {
    Violation violation;
    violation.resource = gauge.resource;
    violation.breach = breach;
    const bool mild = rule.warn_only || breach == Breach::near || breach == Breach::may_be_low;
    violation.severity = mild ? Severity::warning : Severity::error;
    violation.module = module_->id;
    violation.arch = module_->arch;
    if (kernel != nullptr) {
      std::tie(violation.kernel, violation.mangled) = std::pair(kernel->name, kernel->mangled);
    }
    violation.used = gauge.used;
    violation.limit = gauge.limit;
    violation.hardware_limit = gauge.hardware_limit;
    violation.dynamic_shared = info(gauge.resource).at_least ? rule.dynamic_shared : 0;
    violation.rule = rule.at;
    if (breach == Breach::not_measured) {
      violation.reason = why_not_measured(*module_, gauge.resource);
    }
    if (kernel != nullptr && info(gauge.resource).at_least) {
      const auto& occupancy = result_.readings.occupancies.back();
      const ArchLimits* limits = limits_of(module_->arch);
      if (gauge.resource == Resource::occupancy && occupancy) {
        violation.limited_by = occupancy->limited_by;
      } else if (const auto demand = demand_of(*kernel, rule.dynamic_shared);
                 demand && limits != nullptr) {
        violation.limited_by = largest_block(*limits, *demand).limited_by;
      }
    }
    result_.violations.push_back(std::move(violation));
  }

  struct RankedGauge {
    std::pair<bool, double> rank;  ///< Whether it has a limit, and its pressure.
    Gauge gauge;
  };

  const Module* module_;
  PerResource<std::optional<Size>> hardware_limits_;
  PerResource<std::optional<RankedGauge>> fullest_;
  ModuleJudgement result_;
};

}  // namespace

std::vector<const Rule*> rules_for(const Kernel& kernel, const std::vector<const Rule*>& rules) {
  std::vector<const Rule*> applying;
  for (const Rule* rule : rules) {
    if (!rule->covers_kernel(kernel)) continue;
    if (rule->exempt) applying.clear();
    applying.push_back(rule);
  }
  return applying;
}

std::optional<AskedLaunch> launch_asked_by(const std::vector<const Rule*>& rules) {
  const Rule* block_rule = winner(rules, Resource::threads);
  const Rule* occupancy_rule = winner(rules, Resource::occupancy);
  if (block_rule == nullptr && occupancy_rule == nullptr) return std::nullopt;
  AskedLaunch launch{{}, (occupancy_rule != nullptr ? occupancy_rule : block_rule)->dynamic_shared};
  if (block_rule != nullptr)
    launch.threads =
        static_cast<Size>(block_rule->limits[Resource::threads].value_or(Limit{}).value);
  return launch;
}

ModuleJudgement judge_module(const Module& module, const std::vector<Rule>& rules) {
  return ModuleJudge(module).judge(rules);
}

}  // namespace cuda_budget
