#include "budget/size_limits.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "compare/size_diff.hpp"

namespace cuda_budget {
namespace {

std::optional<Breach> size_breach_of(const Rule& rule, const Gauge& gauge) {
  if (!gauge.used) return Breach::not_measured;
  if (gauge.used > gauge.limit) return Breach::over;
  const bool is_near = rule.warn_at && *gauge.used > 0 &&
                       *gauge.used * 100 >= gauge.limit.value_or(0) * *rule.warn_at;
  return is_near ? std::optional(Breach::near) : std::nullopt;
}

}  // namespace

SizeJudgement judge_size(const Measured& measured, const std::vector<Rule>& rules) {
  std::map<std::set<Arch>, const Rule*> winners;
  for (const Rule& rule : rules) {
    if (rule.limits[Resource::fatbin]) winners[{rule.archs.begin(), rule.archs.end()}] = &rule;
  }
  SizeJudgement judgement;
  // Where there is a gap, the gap itself fails the limit.
  if (winners.empty() || (!measured.size && !measured.gaps.empty())) return judgement;
  const std::optional<SizeSnapshot> size = size_snapshot_of(measured.size);
  for (const auto& [archs, rule] : winners) {
    Gauge gauge;
    gauge.resource = Resource::fatbin;
    gauge.limit = rule->limits[Resource::fatbin].value_or(Limit{}).value;
    if (size) gauge.used = static_cast<double>(stored_for(*size, rule->archs));
    if (archs.empty() || gauge.used != 0) judgement.gauges.push_back(gauge);
    const auto breach = size_breach_of(*rule, gauge);
    if (!breach) continue;
    Violation& violation = judgement.objections.violations.emplace_back();
    violation.resource = Resource::fatbin;
    violation.breach = *breach;
    if (rule->warn_only || breach == Breach::near) violation.severity = Severity::warning;
    violation.used = gauge.used;
    violation.limit = gauge.limit;
    violation.rule = rule->at;
    violation.summed_archs.assign(archs.begin(), archs.end());
    if (!size) violation.reason = measured.size_problem;
  }
  return judgement;
}

SizeDetail size_detail_for(const std::vector<Rule>& rules) {
  const bool has_size_rule = std::ranges::any_of(rules, [](const Rule& rule) {
    return rule.limits[Resource::fatbin] || rule.guards(Resource::fatbin);
  });
  return has_size_rule ? SizeDetail::full : SizeDetail::outline;
}

}  // namespace cuda_budget
