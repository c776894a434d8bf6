#include "state/summary.hpp"

#include <deque>

#include "format/json.hpp"
#include "render/html.hpp"
#include "state/marks.hpp"
#include "state/plan.hpp"
#include "support/trace.hpp"

namespace cuda_budget {

bool write_index(const StatePaths& state) {
  const FileLock lock(state.index_lock());
  const std::vector<Plan> plans = read_plans(state);
  if (plans.empty()) return false;
  std::deque<MappedFile> files;
  PageData data;
  for (const Plan& plan : plans) {
    const Path report = plan.paths.report();
    if (!is_file(report)) {
      if (plan.coverage != Coverage::required && is_checked(plan)) continue;
      data.pending.push_back(
          {plan.name, plan.config,
           plan.mode == Mode::off ? "CUDA_BUDGET_MODE is OFF" : "not built yet"});
      continue;
    }
    const std::string_view text = files.emplace_back(report).bytes();
    try {
      parse_verdict(text, report.string());  // One damaged report would blank the whole page.
      data.reports.push_back(text);
    } catch (const Error& error) {
      trace("the summary leaves out a report: {}", error.what());
      data.pending.push_back(
          {plan.name, plan.config, "its report is damaged; build the target cuda_budget"});
    }
  }
  write_atomically(state.index(), to_html(data));
  return !data.reports.empty() || !data.pending.empty();
}

}  // namespace cuda_budget
