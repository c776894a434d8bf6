#include "gate/unfinished_target.hpp"

#include <algorithm>

namespace cuda_budget {
namespace {

std::optional<std::string> work_left(const Report& report, const Plan& plan, PendingWork& pending) {
  for (const std::string& library : plan.libraries) {
    if (auto reason = pending.outdated(plan.config, library)) return reason;
  }
  // Where a target has no limit for it to fail, such a gap has only warned.
  const auto gap = std::ranges::find(report.gaps, GapKind::not_built, &Gap::kind);
  return gap == report.gaps.end()
             ? std::nullopt
             : std::optional<std::string>("some of its files are missing or old");
}

}  // namespace

void note_pending_work(Report& report, const Plan& plan, PendingWork& pending) {
  // A failure says why the build stopped, and is no stale pass.
  const auto reason =
      report.verdict == Verdict::fail ? std::nullopt : work_left(report, plan, pending);
  if (!reason) return;
  const bool is_due = pending.fails() && plan.in_all && plan.config == pending.latest_config();
  const Note note{report.declared_at,
                  "its figures are not current, because " + *reason + "; build it first"};
  (is_due ? report.errors : report.warnings).push_back(note);
  report.verdict = is_due ? Verdict::fail : Verdict::warn;
  Finding& finding = *report.findings.emplace(report.findings.begin());
  finding.severity = is_due ? Severity::error : Severity::warning;
  finding.at = note.at;
  finding.headline = report.target + ": " + note.text;
}

}  // namespace cuda_budget
