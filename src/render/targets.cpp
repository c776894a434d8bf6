#include <algorithm>

#include "render/sections.hpp"
#include "stored/enum_names.hpp"

namespace cuda_budget {

Sections target_sections(const Report& report) {
  if (report.targets.empty()) return {};
  std::vector<TargetVerdict> targets = report.targets;
  std::ranges::stable_sort(targets, std::greater{}, &TargetVerdict::verdict);
  Section section{"Targets", {}, {{{"target"}, {"verdict"}, {"figures"}}, {}}, {}};
  for (const TargetVerdict& one : targets)
    section.table.rows.push_back({one.target, std::string(name_of(one.verdict)), one.summary});
  return {section};
}

}  // namespace cuda_budget
