#include "gate/publish.hpp"

#include <algorithm>

#include "explain/explain.hpp"
#include "gate/store.hpp"
#include "gate/summary.hpp"
#include "os/console.hpp"
#include "pipeline/pipeline.hpp"
#include "render/baseline_line.hpp"
#include "stored/spelling.hpp"

namespace cuda_budget {

namespace {

/// The default build writes the summary at its end. But it may not get there, or make this target.
bool must_show_at_once(const Plan& plan, Verdict before, Verdict now) {
  if (before == Verdict::fail || now == Verdict::fail || !plan.in_all) return true;
  return std::max(before, now) == Verdict::warn && !is_summary_fresh(plan.paths.state());
}

}  // namespace

void publish(const Plan& plan, const Report& report, const Basis& basis, Finality finality,
             const ThisBuild* build) {
  const Verdict before = read_receipt(plan).verdict;
  // The old receipt must not outlive a report that cannot be stored.
  discard_file(plan.paths.receipt());
  try {
    note_start_of_build(plan);
    discard_file(plan.paths.summary_stamp());
    store_report(plan, report);
    if (build != nullptr && (report.verdict == Verdict::fail || finality == Finality::final)) {
      // WARN lets a build pass that is over budget. Later builds must not be compared with that
      // one, or they would no longer show what put them over.
      const bool over = std::ranges::find(report.violations, Breach::over, &Violation::breach) !=
                        report.violations.end();
      build->remember(report,
                      report.verdict != Verdict::fail && (!over || plan.mode != Mode::warn));
    }
    write_receipt(plan, {basis, report.verdict, finality});
    if (must_show_at_once(plan, before, report.verdict)) write_summary(plan.paths.state());
  } catch (const Error& error) {
    print_warning(error.what());
  }
}

void publish_nothing(const Plan& plan, const Basis& basis) {
  const bool had_report = is_file(plan.paths.report());
  discard_file(plan.paths.report());
  discard_file(plan.paths.summary_stamp());
  try {
    write_receipt(plan, {basis, Verdict::pass, Finality::final});
    if (had_report) write_summary(plan.paths.state());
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
  if (!report.violations.empty() && !plan.hooks)
    print_notice("note: CUDA_BUDGET_HOOKS is OFF, so no command or log of a compile is known");
  if (!report.violations.empty())
    print(Stream::error, formatted("report: {}\n", plan.paths.state().index().string()));
}

void publish_stop(const Plan& plan, const Note& why, const Basis& basis, Severity severity) {
  Measured nothing;
  nothing.target = plan.name;
  if (!plan.config.empty()) nothing.config = plan.config;
  nothing.complete = false;
  nothing.warnings = {why};
  Report report = explain(nothing, judge(nothing, {}), {});
  if (severity == Severity::warning) report.verdict = Verdict::warn;
  for (Finding& finding : report.findings) finding.severity = severity;
  publish(plan, report, basis, Finality::provisional);
}

Note note_of(const RuleError& error) {
  return {error.at, formatted("cuda_budget(): {}", error.what())};
}

void print_stop(const std::string& target, const Roots& roots, const Note& why, Severity severity) {
  const std::string place = why.at ? jumpable(*why.at, style_for(roots, false)) : "cuda-budget";
  print(Stream::error,
        printable(formatted("{}: {}: {}: {}", place,
                            severity == Severity::error ? "error" : "warning", target, why.text)) +
            "\n");
}

bool stopping_on_errors(const Plan& plan, Severity severity, const std::function<bool()>& step) {
  Note why;
  try {
    return step();
  } catch (const RuleError& error) {
    why = note_of(error);
  } catch (const std::exception& error) {
    why = {{}, error.what()};
  }
  print_stop(plan.name, plan.roots, why, severity);
  publish_stop(plan, why, {}, severity);
  return severity == Severity::warning;
}

}  // namespace cuda_budget
