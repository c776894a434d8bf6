#include "budget/coverage.hpp"

#include <algorithm>

#include "support/lists.hpp"

namespace cuda_budget {
namespace {

std::vector<Note> unmatched_globs(const std::vector<Module>& modules, const Rule& rule) {
  std::vector<Note> warnings;
  for (const std::string& glob : rule.kernels) {
    Rule only_this;
    only_this.kernels = {glob};
    const bool matches = std::ranges::any_of(modules, [&](const Module& module) {
      return rule.covers(module.arch) &&
             std::ranges::any_of(module.kernels, [&](const Kernel& kernel) {
               return only_this.covers_kernel(kernel);
             });
    });
    if (!matches)
      warnings.push_back({rule.at, formatted("KERNELS \"{}\" matches no kernel", glob)});
  }
  return warnings;
}

/// A build may leave out a GPU that a rule names. But a number that is no GPU's, or a suffix that
/// the build lacks, leaves unchecked what the rule was meant for.
std::vector<Note> mistaken_archs(const std::vector<Module>& modules, const Rule& rule) {
  std::vector<Note> warnings;
  for (const Arch& arch : rule.archs) {
    if (std::ranges::any_of(modules,
                            [&](const Module& module) { return arch.selects(module.arch); }))
      continue;
    const auto missed = std::ranges::find_if(modules, [&](const Module& module) {
      return module.arch.number == arch.number && !rule.covers(module.arch);
    });
    if (missed != modules.end()) {
      warnings.push_back({rule.at, formatted("ARCHS {} matches no code in this build, which has {}",
                                             arch.name(), missed->arch.name())});
    } else if (limits_of(arch) == nullptr) {
      warnings.push_back(
          {rule.at,
           formatted("ARCHS {} matches no code in this build, and no GPU that CudaBudget knows",
                     arch.name())});
    }
  }
  return warnings;
}

Violation not_measured(Resource resource, const Rule& rule, const Gap& gap) {
  Violation violation;
  violation.resource = resource;
  violation.severity = rule.warn_only ? Severity::warning : Severity::error;
  violation.breach = Breach::not_measured;
  violation.rule = rule.at;
  violation.reason = gap.reason;
  return violation;
}

}  // namespace

Objections judge_gaps(const std::vector<Gap>& gaps, const std::vector<Rule>& rules,
                      const std::optional<Location>& at) {
  Objections objections;
  for (const Gap& gap : gaps) {
    const bool is_nothing_to_measure =
        gap.kind == GapKind::no_device_code || gap.kind == GapKind::driver_code;
    const std::size_t before = objections.violations.size();
    for (const ResourceInfo& resource : resources()) {
      // The defaults reach every target, so they pass over those that are not code to measure.
      const auto rule = std::find_if(rules.rbegin(), rules.rend(), [&](const Rule& x) {
        return x.limits[resource.id] && !(x.is_default && is_nothing_to_measure);
      });
      // What a link has dropped is known well enough to say where it runs.
      if (rule == rules.rend() || (resource.scale == Scale::gpus && gap.kind == GapKind::dropped))
        continue;
      const Limit limit = rule->limits[resource.id].value_or(Limit{});
      Violation& violation =
          objections.violations.emplace_back(not_measured(resource.id, *rule, gap));
      if (!limit.of_hardware) violation.limit = limit.value;
    }
    // With no limit to fail, a gap fails a baseline, since growth could hide in it.
    const auto guard =
        std::ranges::find_if(rules, [](const Rule& rule) { return rule.baseline.has_value(); });
    if (objections.violations.size() == before && guard != rules.end() && !is_nothing_to_measure) {
      objections.violations.push_back(not_measured(
          guard->guarded.empty() ? Resource::cmem : guard->guarded.front(), *guard, gap));
    }
    if (objections.violations.size() == before)
      objections.warnings.push_back({at, "not measured: " + gap.reason});
  }
  return objections;
}

std::vector<Note> idle_filters(const std::vector<Module>& modules,
                               const std::vector<Readings>& readings,
                               const std::vector<Rule>& rules) {
  const bool any_limit_applied = std::ranges::any_of(readings, [](const Readings& one) {
    return std::ranges::any_of(one.gauges,
                               [](const Gauge& gauge) { return gauge.limit.has_value(); });
  });
  std::vector<Note> warnings;
  for (const Rule& rule : rules) {
    if (modules.empty() || rule.is_default) continue;
    const std::vector<Note> mistakes = mistaken_archs(modules, rule);
    append(warnings, mistakes);
    if (std::ranges::any_of(modules,
                            [&](const Module& module) { return rule.covers(module.arch); })) {
      append(warnings, unmatched_globs(modules, rule));
    } else if (!any_limit_applied && mistakes.empty()) {
      // A build for fewer GPUs than the rules name is normal, unless it leaves nothing checked.
      Words names;
      for (const Arch& arch : rule.archs) names.push_back(arch.name());
      warnings.push_back(
          {rule.at, formatted("ARCHS {} matches no code in this build", join(names, " "))});
    }
  }
  return warnings;
}

}  // namespace cuda_budget
