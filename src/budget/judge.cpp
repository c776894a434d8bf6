#include "budget/judge.hpp"

#include <algorithm>

#include "budget/baseline.hpp"
#include "budget/coverage.hpp"
#include "budget/notices.hpp"
#include "budget/runs_on.hpp"
#include "budget/size_limits.hpp"
#include "compare/diff.hpp"
#include "compare/size_diff.hpp"
#include "support/lists.hpp"
#include "support/parallel.hpp"

namespace cuda_budget {
namespace {

std::optional<Location> first_call(const std::vector<Rule>& rules) {
  if (rules.empty()) return std::nullopt;
  const auto own = std::ranges::find(rules, false, &Rule::is_default);
  return (own != rules.end() ? *own : rules.front()).at;
}

/// Where the toolchain and a budget object to the same figure, that is one violation. The
/// toolchain's error stands and gains the budget, but its warning gives way.
std::vector<Violation> merged(std::vector<Violation> refusals, std::vector<Violation> of_budgets) {
  std::map<FigureKey, std::size_t> places;
  for (std::size_t i = 0; i < refusals.size(); ++i) places[refusals[i].figure()] = i;
  for (Violation& violation : of_budgets) {
    const auto place = places.find(violation.figure());
    if (place == places.end()) {
      refusals.push_back(std::move(violation));
    } else if (Violation& refusal = refusals[place->second];
               refusal.severity == Severity::warning) {
      refusal = std::move(violation);
    } else if (violation.breach == Breach::over) {
      refusal.limit = violation.limit;
      refusal.rule = violation.rule;
    }
  }
  return refusals;
}

Diff changes_since(const Snapshot& earlier, Reference::Kind kind, const Measured& measured) {
  Snapshot today = snapshot_of(measured.modules, measured.toolkit);
  today.size = size_snapshot_of(measured.size);
  today.is_partial = !measured.complete;
  Diff diff = compare(earlier, today);
  diff.before = {kind};
  diff.after = measured.target;
  return diff;
}

void add_earlier_figures(const Diff& history, std::vector<Violation>& violations) {
  if (violations.empty()) return;
  std::map<FigureKey, std::optional<Size>> earlier;
  const auto add = [&](const auto& entry, const std::optional<std::string>& mangled) {
    for (const FigureChange& figure : entry.figures) {
      if (entry.change == Change::changed)
        earlier[{figure.resource, entry.module, mangled}] = figure.before.value;
    }
  };
  for (const ModuleChange& module : history.modules) add(module, std::nullopt);
  for (const KernelChange& kernel : history.kernels) add(kernel, kernel.mangled);
  for (Violation& violation : violations) {
    // The largest block that a rule asks about also depends on the rule's shared memory.
    const auto figure = violation.dynamic_shared == 0 ? earlier[violation.figure()] : std::nullopt;
    if (figure && !violation.before) violation.before = static_cast<double>(*figure);
  }
}

void compare_with_past_builds(const Measured& measured, const Criteria& criteria,
                              Judgement& judgement) {
  std::optional<Diff> since_pass;
  if (criteria.last_pass && (!judgement.history || criteria.previous_passed))
    since_pass = changes_since(*criteria.last_pass, Reference::Kind::last_pass, measured);
  if (criteria.previous_passed) judgement.latest = since_pass;
  if (criteria.previous)
    judgement.latest = changes_since(*criteria.previous, Reference::Kind::previous, measured);
  if (!judgement.history) judgement.history = since_pass ? since_pass : measured.saved_history;
  if (judgement.history) add_earlier_figures(*judgement.history, judgement.violations);
}

void apply_baseline(const Measured& measured, const Criteria& criteria, const Rule& rule,
                    Judgement& judgement) {
  if (!rule.baseline) return;
  const Baselines& baselines = criteria.baselines;
  judgement.how_to_accept = baselines.how_to_accept;
  if (const auto problem = baselines.unreadable.find(*rule.baseline);
      problem != baselines.unreadable.end()) {
    auto& notes = rule.warn_only || criteria.warn_only ? judgement.warnings : judgement.errors;
    if (std::ranges::find(notes, problem->second, &Note::text) == notes.end())
      notes.push_back({rule.at, problem->second});
  }
  const auto baseline = baselines.read.find(*rule.baseline);
  if (baseline == baselines.read.end()) return;
  BaselineJudgement compared =
      judge_baseline(measured, baseline->second, rule, criteria.rules, judgement.violations);
  append(judgement.violations, std::move(compared.objections.violations));
  append(judgement.warnings, std::move(compared.objections.warnings));
  judgement.history = std::move(compared.diff);
}

/// A baseline holds sizes only if it guards them, and a `FATBIN` limit should still say what grew.
void add_size_history(const Measured& measured, const Criteria& criteria, Judgement& judgement) {
  const auto has_sizes = [](const auto& baseline) { return baseline.second.size.has_value(); };
  if (!judgement.history || !criteria.last_pass || judgement.gauges.empty() ||
      std::ranges::any_of(criteria.baselines.read, has_sizes)) {
    return;
  }
  auto& size = judgement.history->size =
      compare_sizes(criteria.last_pass->size, size_snapshot_of(measured.size));
  if (size) size->since_last_pass = true;
}

Verdict verdict_of(const Measured& measured, const Judgement& judgement) {
  const auto& all = judgement.violations;
  if (!measured.complete || !judgement.errors.empty() ||
      std::ranges::find(all, Severity::error, &Violation::severity) != all.end()) {
    return Verdict::fail;
  }
  return all.empty() && judgement.warnings.empty() ? Verdict::pass : Verdict::warn;
}

}  // namespace

Judgement judge(const Measured& measured, const Criteria& criteria) {
  Judgement judgement;
  judgement.declared_at = first_call(criteria.rules);
  judgement.warnings = measured.warnings;
  std::vector<Violation> of_budgets;
  std::vector<ModuleJudgement> of_modules(measured.modules.size());
  for_each_index(of_modules.size(), [&](std::size_t i) {
    of_modules[i] = judge_module(measured.modules[i], criteria.rules);
  });
  for (ModuleJudgement& one : of_modules) {
    append(of_budgets, std::move(one.violations));
    judgement.readings.push_back(std::move(one.readings));
  }
  Objections notices = unbudgeted_perf_warnings(measured.modules, criteria.rules);
  append(of_budgets, std::move(notices.violations));
  append(of_budgets, launch_notices(measured.modules, criteria.rules, of_budgets));
  if (measured.complete) append(judgement.warnings, std::move(notices.warnings));
  // If the build has failed already, then that is why a figure was not measured.
  std::erase_if(of_budgets, [&](const Violation& violation) {
    return !measured.complete && violation.breach == Breach::not_measured;
  });
  judgement.violations = merged(measured.refusals, std::move(of_budgets));
  const auto add = [&](Objections objections) {
    append(judgement.violations, std::move(objections.violations));
    append(judgement.warnings, std::move(objections.warnings));
  };
  if (measured.complete) {
    add(judge_gaps(measured.gaps, criteria.rules, judgement.declared_at));
    add(judge_runs_on(measured.modules, criteria.rules, judgement.declared_at));
    judgement.runs_from_ptx = gpus_that_compile(measured.modules, criteria.rules);
    SizeJudgement of_size = judge_size(measured, criteria.rules);
    add(std::move(of_size.objections));
    judgement.gauges = std::move(of_size.gauges);
    append(judgement.warnings, idle_filters(measured.modules, judgement.readings, criteria.rules));
    for (const Rule& rule : criteria.rules) apply_baseline(measured, criteria, rule, judgement);
  }
  add_size_history(measured, criteria, judgement);
  compare_with_past_builds(measured, criteria, judgement);
  for (Violation& violation : judgement.violations) {
    if (criteria.warn_only && violation.authority != Authority::toolchain)
      violation.severity = Severity::warning;
  }
  judgement.verdict = verdict_of(measured, judgement);
  return judgement;
}

}  // namespace cuda_budget
