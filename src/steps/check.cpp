#include "steps/check.hpp"

#include <algorithm>
#include <future>

#include "os/console.hpp"
#include "state/store.hpp"
#include "state/summary.hpp"
#include "steps/baseline_files.hpp"
#include "steps/pipeline.hpp"
#include "steps/planned_build.hpp"
#include "steps/publish.hpp"

namespace cuda_budget {
namespace {

bool has_baseline(const std::vector<Rule>& rules) {
  return std::ranges::any_of(rules, [](const Rule& rule) { return rule.baseline.has_value(); });
}

bool breaks_a_limit(const Report& report) {
  return std::ranges::any_of(report.violations, [](const Violation& violation) {
    return violation.severity == Severity::error && violation.authority != Authority::baseline;
  });
}

/// `link` is set right after the host link.
bool check(const Plan& plan, const Record* link) {
  Criteria criteria = criteria_of(plan);
  const Finality finality =
      link != nullptr && has_baseline(criteria.rules) ? Finality::provisional : Finality::final;
  // For a large target, reading this takes as long as measuring does.
  auto last_pass = std::async([&] { return read_last_pass(plan); });
  Build build = build_of(plan);
  if (link != nullptr) build.add_recorded_link(plan.target, *link);
  ScratchRunner probes(probe_settings_of(plan));
  Measured measured = measure_planned(plan, std::move(build), probes);
  criteria.last_pass = last_pass.get();
  // A link that fails a limit ends the build, so no later step would tell of the baselines.
  if (finality == Finality::final || judge(measured, criteria).verdict == Verdict::fail) {
    criteria.baselines =
        read_baselines(criteria.rules, fmt::format("build the target {}_budget_accept", plan.name));
  }
  const Report report = assess(std::move(measured), criteria, probes);
  publish(plan, report, finality);
  if (finality == Finality::final || report.verdict == Verdict::fail) announce(plan, report);
  if (plan.type == TargetType::executable && plan.file && breaks_a_limit(report))
    remove_file(*plan.file);
  return report.verdict != Verdict::fail;
}

}  // namespace

Criteria criteria_of(const Plan& plan) {
  Criteria criteria;
  criteria.rules = rules_of(plan);
  criteria.warn_only = plan.mode == Mode::warn;
  return criteria;
}

bool check_after_link(const Plan& plan, const Record& link) {
  mark_unchecked(plan);
  if (plan.mode == Mode::off) return true;
  return stopping_on_errors(plan, [&] { return check(plan, &link); });
}

bool check_built_target(const Plan& plan) {
  const bool passed = stopping_on_errors(plan, [&] {
    if (plan.mode == Mode::off) {
      discard_file(plan.paths.report());
      return true;
    }
    return (!has_baseline(rules_of(plan)) && is_checked(plan)) || check(plan, nullptr);
  });
  if (passed) {
    write_atomically(plan.paths.stamp(), "");
  } else {
    mark_unchecked(plan);
  }
  return passed;
}

bool check_stale_targets(const Path& plans) {
  bool passed = true;
  for (const Path& file : list_folder(plans)) {
    if (file.extension() != TargetPaths::plan_extension) continue;
    if (const Plan plan = read_plan(file); !is_checked(plan)) passed &= check_built_target(plan);
  }
  return passed;
}

void write_summary(const Path& plans) {
  try {
    write_index(StatePaths(plans.parent_path()));
    write_atomically(StatePaths::summary_stamp(plans), "");
  } catch (const Error& error) {
    print_warning(error.what());
  }
}

}  // namespace cuda_budget
