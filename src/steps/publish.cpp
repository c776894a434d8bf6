#include "steps/publish.hpp"

#include <algorithm>

#include "explain/explain.hpp"
#include "format/spelling.hpp"
#include "os/console.hpp"
#include "render/baseline_line.hpp"
#include "state/store.hpp"
#include "state/summary.hpp"
#include "steps/pipeline.hpp"

namespace cuda_budget {

void publish(const Plan& plan, const Report& report, Finality finality) {
  try {
    const bool verdict_changed = store_report(plan, report);
    if (report.verdict != Verdict::fail && finality == Finality::final) {
      // WARN lets a build pass that is over budget. Later builds must not be compared with that
      // one, or they would no longer show what put them over.
      const bool over = std::ranges::find(report.violations, Breach::over, &Violation::breach) !=
                        report.violations.end();
      if (!over || plan.mode != Mode::warn) store_as_last_pass(plan, report);
      mark_checked(plan);
    }
    // A build that passes writes the summary once, at its end.
    if (report.verdict == Verdict::fail || verdict_changed || !plan.in_all)
      write_index(plan.paths.state());
  } catch (const Error& error) {
    print_warning(error.what());
  }
}

void announce(const Plan& plan, const Report& report) {
  if (report.findings.empty()) {
    print(Stream::output, summary_line(report));
    return;
  }
  print_findings(report);
  // A warning must not keep what is new out of the log.
  if (report.verdict == Verdict::warn && report.violations.empty() && report.history &&
      report.history->before.kind == Reference::Kind::baseline &&
      !newcomers(*report.history).empty())
    print(Stream::output, summary_line(report));
  if (!report.violations.empty())
    print(Stream::error, fmt::format("report: {}\n", plan.paths.state().index().string()));
}

void publish_stop(const Plan& plan, const Note& why) {
  Measured nothing;
  nothing.target = plan.name;
  if (!plan.config.empty()) nothing.config = plan.config;
  nothing.complete = false;
  nothing.warnings = {why};
  mark_unchecked(plan);
  publish(plan, explain(nothing, judge(nothing, {}), {}), Finality::provisional);
}

bool stopping_on_errors(const Plan& plan, const std::function<bool()>& step) {
  Note why;
  try {
    return step();
  } catch (const RuleError& error) {
    why = {error.at, fmt::format("cuda_budget(): {}", error.what())};
  } catch (const std::exception& error) {
    why = {{}, error.what()};
  }
  const std::string place =
      why.at ? to_text(Location{plan.roots.absolute(*why.at), why.at->line}) : "cuda-budget";
  print(Stream::error,
        printable(fmt::format("{}: error: {}: {}", place, plan.name, why.text)) + "\n");
  publish_stop(plan, why);
  return false;
}

}  // namespace cuda_budget
