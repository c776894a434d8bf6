#include "budget/coverage.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "support/lists.hpp"

namespace cuda_budget {
namespace {

std::vector<Note> unmatched_globs(const std::vector<Module>& modules, const Rule& rule) {
  std::vector<Note> warnings;
  for (const std::string& glob : rule.kernels) {
    const bool matches = std::ranges::any_of(modules, [&](const Module& module) {
      return rule.covers(module.arch) &&
             std::ranges::any_of(module.kernels, [&](const Kernel& kernel) {
               return glob_matches(glob, kernel.name);
             });
    });
    if (!matches)
      warnings.push_back({rule.at, fmt::format("KERNELS \"{}\" matches no kernel", glob)});
  }
  return warnings;
}

}  // namespace

Objections judge_gaps(const std::vector<Gap>& gaps, const std::vector<Rule>& rules,
                      const std::optional<Location>& at) {
  Objections objections;
  for (const Gap& gap : gaps) {
    const std::size_t before = objections.violations.size();
    for (const ResourceInfo& resource : resources()) {
      // The defaults go to targets on a guess, so one that has no device code does not fail them.
      const auto rule = std::find_if(rules.rbegin(), rules.rend(), [&](const Rule& x) {
        return x.limits[resource.id] && !(x.is_default && gap.kind == GapKind::no_device_code);
      });
      if (rule == rules.rend()) continue;
      const Limit limit = rule->limits[resource.id].value_or(Limit{});
      Violation& violation = objections.violations.emplace_back();
      violation.resource = resource.id;
      violation.severity = rule->warn_only ? Severity::warning : Severity::error;
      violation.breach = Breach::not_measured;
      if (!limit.of_hardware) violation.limit = limit.value;
      violation.rule = rule->at;
      violation.reason = gap.reason;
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
    if (std::ranges::any_of(modules,
                            [&](const Module& module) { return rule.covers(module.arch); })) {
      append(warnings, unmatched_globs(modules, rule));
    } else if (!any_limit_applied) {
      // A build for fewer GPUs than the rules name is normal, unless it leaves nothing checked.
      Words names;
      for (const Arch& arch : rule.archs) names.push_back(arch.name());
      warnings.push_back(
          {rule.at, fmt::format("ARCHS {} matches no code in this build", join(names, " "))});
    }
  }
  return warnings;
}

}  // namespace cuda_budget
