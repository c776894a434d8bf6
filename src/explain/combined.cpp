#include "explain/combined.hpp"

#include <algorithm>

#include "size/views.hpp"
#include "support/lists.hpp"

namespace cuda_budget {

Report with_keys(Report report, const std::function<ModuleKey(const ModuleKey&)>& new_key) {
  for (Module& module : report.modules) module.id = new_key(module.id);
  for (Violation& violation : report.violations) {
    if (violation.module) violation.module = new_key(*violation.module);
  }
  for (Finding& finding : report.findings) {
    if (finding.module) finding.module = new_key(*finding.module);
  }
  return report;
}

Report combined(std::string target, std::vector<Report> reports) {
  Report all;
  all.target = std::move(target);
  if (!reports.empty()) {
    all.config = reports.front().config;
    all.declared_at = reports.front().declared_at;
    all.roots = reports.front().roots;
  }
  std::vector<const DeviceSize*> sizes;
  for (Report& report : reports) {
    if (report.size) sizes.push_back(&*report.size);
    append(all.gauges, std::move(report.gauges));
    if (!all.toolkit) all.toolkit = report.toolkit;
    if (all.config != report.config) all.config.reset();
    all.verdict = std::max(all.verdict, report.verdict);
    all.complete &= report.complete;
    if (const auto& own = report.launches) {
      const LaunchCount others = all.launches.value_or(LaunchCount{});
      all.launches = {others.found + own->found, others.read + own->read};
    }
    append(all.violations, std::move(report.violations));
    append(all.gaps, std::move(report.gaps));
    append(all.errors, std::move(report.errors));
    append(all.warnings, std::move(report.warnings));
    append(all.findings, std::move(report.findings));
    append(all.modules, std::move(report.modules));
  }
  if (sizes.size() == reports.size()) all.size = sum_of(sizes);
  std::ranges::stable_sort(all.findings, std::greater{}, &Finding::severity);
  return all;
}

}  // namespace cuda_budget
