#include "gate/summary.hpp"

#include <deque>

#include "gate/receipt.hpp"
#include "render/html.hpp"
#include "stored/json.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

/// What the page shows of some targets, with the files that hold it.
struct Shown {
  std::deque<MappedFile> files;
  PageData data;

  void add(const Plan& plan) {
    const Path report = plan.paths.report();
    if (!is_file(report)) {
      if (plan.coverage != Coverage::required && is_checked(plan)) return;
      data.pending.push_back(
          {plan.name, plan.config,
           plan.mode == Mode::off ? "CUDA_BUDGET_MODE is OFF" : "not built yet"});
      return;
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
};

}  // namespace

bool write_summary(const StatePaths& state) {
  const FileLock lock(state.index_lock());
  const std::vector<Plan> plans = read_plans(state);
  if (plans.empty()) return false;
  Shown shown;
  for (const Plan& plan : plans) shown.add(plan);
  write_atomically(state.index(), to_html(shown.data));
  return !shown.data.reports.empty() || !shown.data.pending.empty();
}

bool is_summary_fresh(const StatePaths& state) {
  // The time to write the summary grows with its size. This is about ten times that.
  constexpr std::chrono::nanoseconds pause_for_each_byte(200);
  if (!is_file(state.index())) return false;
  const auto age = std::filesystem::file_time_type::clock::now() -
                   std::filesystem::last_write_time(state.index());
  return age < pause_for_each_byte * std::filesystem::file_size(state.index());
}

}  // namespace cuda_budget
