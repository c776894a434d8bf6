#include "gate/check.hpp"

#include <algorithm>
#include <future>

#include "gate/baseline_files.hpp"
#include "gate/planned_build.hpp"
#include "gate/publish.hpp"
#include "gate/store.hpp"
#include "gate/summary.hpp"
#include "os/console.hpp"
#include "pipeline/pipeline.hpp"
#include "support/trace.hpp"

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

/// When a check runs: in the launcher of the target's last command, or from a rule of its own.
enum class Moment : std::uint8_t { at_the_link, later };

bool check(const Plan& plan, Moment moment, const Record* link) {
  Criteria criteria = criteria_of(plan);
  const Finality finality = moment == Moment::at_the_link && has_baseline(criteria.rules)
                                ? Finality::provisional
                                : Finality::final;
  // For a large target, reading this takes as long as measuring does.
  auto last_pass = std::async([&] { return read_last_pass(plan); });
  ScratchRunner probes(probe_settings_of(plan));
  auto [measured, basis] = moment == Moment::at_the_link ? figures_after_link(plan, link, probes)
                                                         : figures_of_built(plan, probes);
  criteria.last_pass = last_pass.get();
  if (measured.modules.empty() && measured.gaps.empty() && plan.coverage != Coverage::required) {
    trace("{} has no device code", plan.name);
    publish_nothing(plan, basis);
    return true;
  }
  prepare_for_globs(measured, criteria.rules, probes);
  // A link that fails a limit ends the build, so no later step would tell of the baselines.
  if (finality == Finality::final || judge(measured, criteria).verdict == Verdict::fail) {
    criteria.baselines = baselines_of(plan, criteria.rules);
  }
  basis.baselines.clear();
  for (const Rule& rule : criteria.rules) {
    if (rule.baseline) basis.baselines.push_back(*rule.baseline);
  }

  const Report report = assess(std::move(measured), criteria, probes);
  publish(plan, report, basis, finality);
  if (finality == Finality::final || report.verdict == Verdict::fail) announce(plan, report);
  if (plan.type == TargetType::executable && plan.file && breaks_a_limit(report))
    remove_file(*plan.file);
  return report.verdict != Verdict::fail;
}

Severity severity_of_errors(const Plan& plan) {
  return plan.mode == Mode::error ? Severity::error : Severity::warning;
}

}  // namespace

Criteria criteria_of(const Plan& plan) {
  Criteria criteria;
  criteria.rules = rules_of(plan);
  criteria.warn_only = plan.mode == Mode::warn;
  return criteria;
}

Baselines baselines_of(const Plan& plan, const std::vector<Rule>& rules) {
  const bool is_injected =
      std::ranges::any_of(rules, [](const Rule& rule) { return rule.baseline && rule.is_default; });
  return read_baselines(rules, fmt::format("build the target {}_budget_accept",
                                           is_injected && plan.in_all ? "cuda" : plan.name));
}

bool check_as_it_is_made(const Plan& plan, const Record* link) {
  mark_unchecked(plan);
  if (plan.mode == Mode::off) return true;
  return stopping_on_errors(plan, severity_of_errors(plan),
                            [&] { return check(plan, Moment::at_the_link, link); });
}

bool check_built_target(const Plan& plan) {
  const bool was_checked = plan.mode != Mode::off && is_checked(plan);
  if (plan.mode == Mode::off) discard_file(plan.paths.report());
  const bool passed = was_checked || plan.mode == Mode::off ||
                      stopping_on_errors(plan, severity_of_errors(plan),
                                         [&] { return check(plan, Moment::later, nullptr); });
  if (!passed) discard_file(plan.stamp().file());
  return passed;
}

bool check_and_stamp(const StampPaths& stamp, const std::vector<Plan>& plans) {
  bool passed = true;
  for (const Plan& plan : plans) passed &= check_built_target(plan);
  if (passed) write_stamp(stamp, plans);
  return passed;
}

bool check_unless_stamped(const Plan& plan) {
  const bool is_current =
      is_file(plan.stamp().file()) &&
      (plan.mode == Mode::off ? !is_file(plan.paths.report()) : is_checked(plan));
  return is_current || check_and_stamp(plan.stamp(), {plan});
}

bool check_if_built(const Plan& plan) {
  const Mark mark = read_mark(plan);
  const std::vector<Path> files = plan.file ? std::vector{*plan.file} : plan.as_target().objects;

  const bool is_built = (mark.inputs_hold || !plan.hooks) && std::ranges::all_of(files, is_file);
  return !is_built || check_built_target(plan);
}

bool check_stale_targets(const Path& plans) {
  bool passed = true;
  for (const Path& file : list_folder(plans)) {
    if (file.extension() == TargetPaths::plan_extension)
      passed &= check_built_target(read_plan(file));
  }
  return passed;
}

void write_summary(const Path& plans) {
  try {
    const StatePaths state(plans.parent_path());
    if (!write_index(state))
      print_warning("no target that was built has device code, so nothing was measured");
    write_atomically(StatePaths::summary_stamp(plans), "");
  } catch (const Error& error) {
    print_warning(error.what());
  }
}

}  // namespace cuda_budget
