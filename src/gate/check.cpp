#include "gate/check.hpp"

#include <algorithm>

#include "gate/baseline_files.hpp"
#include "gate/planned_build.hpp"
#include "gate/publish.hpp"
#include "gate/store.hpp"
#include "gate/summary.hpp"
#include "os/console.hpp"
#include "pipeline/pipeline.hpp"
#include "probe/launch_checks.hpp"
#include "render/change_lines.hpp"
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

/// A target that no call names need not have device code.
bool is_passed_over(const Plan& plan, const Measured& measured) {
  return measured.modules.empty() && measured.gaps.empty() && plan.coverage != Coverage::required;
}

enum class Moment : std::uint8_t { last_command, rule };

bool judge_target(const Plan& plan, Moment moment, const Record* link, ProbeRunner& probes) {
  Criteria criteria = criteria_of(plan);
  const Finality finality = moment == Moment::last_command && has_baseline(criteria.rules)
                                ? Finality::provisional
                                : Finality::final;
  auto [measured, basis] = moment == Moment::last_command ? figures_after_link(plan, link, probes)
                                                          : figures_of_built(plan, probes);
  if (is_passed_over(plan, measured)) {
    trace("{} has no device code", plan.name);
    publish_nothing(plan, basis);
    return true;
  }
  const ThisBuild build(plan, measured, basis);
  build.recall(criteria);
  prepare_for_globs(measured, criteria.rules, probes);
  count_warp_roles(measured, criteria.rules, probes);
  // A link that fails a limit ends the build, so no later step would tell of the baselines.
  if (finality == Finality::final || judge(measured, criteria).verdict == Verdict::fail) {
    criteria.baselines = baselines_of(plan, criteria.rules);
  }
  basis.baselines.clear();
  for (const Rule& rule : criteria.rules) {
    if (rule.baseline) basis.baselines.push_back(*rule.baseline);
  }

  const Report report =
      assess(std::move(measured), criteria, probes, {.blame = Blamer::Effort::quick});
  publish(plan, report, basis, finality, &build);
  if (finality == Finality::final || report.verdict == Verdict::fail) announce(plan, report);
  if (finality == Finality::final && report.verdict != Verdict::fail && build.is_new())
    print(Stream::output, change_lines(report));
  if (plan.type == TargetType::executable && plan.file && breaks_a_limit(report))
    remove_file(*plan.file);
  return report.verdict != Verdict::fail;
}

bool check(const Plan& plan, Moment moment, const Record* link, ProbeRunner* probes) {
  return stopping_on_errors(
      plan, plan.mode == Mode::error ? Severity::error : Severity::warning, [&] {
        ScratchRunner planned(probe_settings_of(plan));
        return judge_target(plan, moment, link, probes != nullptr ? *probes : planned);
      });
}

/// An earlier build may have made it, from other inputs. Without hooks there is no telling.
bool is_built(const Plan& plan) {
  const std::vector<Path> files = plan.file ? std::vector{*plan.file} : plan.as_target().objects;
  return (!plan.hooks || read_receipt(plan).current >= Current::inputs) &&
         std::ranges::all_of(files, is_file);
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
  return read_baselines(rules, formatted("build the target {}_budget_accept",
                                         is_injected && plan.in_all ? "cuda" : plan.name));
}

bool check_at_last_command(const Plan& plan, const Record* link, ProbeRunner* probes) {
  return plan.mode == Mode::off || check(plan, Moment::last_command, link, probes);
}

bool check_by_rule(const Plan& plan, ProbeRunner* probes) {
  seal(plan.paths.state());
  if (plan.mode == Mode::off) discard_file(plan.paths.report());
  return plan.mode == Mode::off || is_checked(plan) || check(plan, Moment::rule, nullptr, probes);
}

bool accept_baselines(const Plan& plan) {
  const bool written = stopping_on_errors(plan, Severity::error, [&] {
    const std::vector<Rule> rules = rules_of(plan);
    ScratchRunner probes(probe_settings_of(plan));
    const Measured measured = figures_of_built(plan, probes).measured;
    const auto shares_with = [&](const std::string& other, const Path& file) {
      return !other.empty() &&
             std::ranges::any_of(read_plans(plan.paths.state(), other), [&](const Plan& its) {
               return std::ranges::any_of(rules_of(its),
                                          [&](const Rule& rule) { return rule.baseline == file; });
             });
    };
    if (!is_passed_over(plan, measured))
      print(Stream::output, write_baselines(measured, rules, {plan.name, shares_with}));
    return true;
  });
  // The stored report still speaks of the old baseline. A limit that fails is the next build's to
  // stop.
  if (written) check_by_rule(plan);
  return written;
}

bool finish_build(const Path& plans) {
  bool passed = true;
  for (const Path& file : list_folder(plans)) {
    if (file.extension() != TargetPaths::plan_extension) continue;
    const Plan plan = read_plan(file);
    if (plan.checked_if_built && is_built(plan)) passed &= check_by_rule(plan);
  }
  try {
    const StatePaths state(plans.parent_path());
    const Path stamp = StatePaths::summary_stamp(plans);
    if (!(is_file(stamp) && is_file(state.index())) && !write_summary(state))
      print_warning("no target that was built has device code, so nothing was measured");
    write_atomically(stamp, "");
  } catch (const Error& error) {
    print_warning(error.what());
  }
  return passed;
}

}  // namespace cuda_budget
