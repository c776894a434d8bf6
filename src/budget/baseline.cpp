#include "budget/baseline.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/diff.hpp"

namespace cuda_budget {
namespace {

std::optional<Violation> growth_violation(const FigureChange& change, const Rule& rule) {
  // The largest block follows from the registers. It is told as their consequence.
  if (!is_regression(change) || change.resource == Resource::threads) return std::nullopt;
  const Size before = change.before.value.value_or(0);
  const double allowed = std::floor(static_cast<double>(before) * (100 + rule.tolerance) / 100);
  Violation violation;
  if (change.after.value) {
    violation.used = static_cast<double>(*change.after.value);
    if (violation.used <= allowed) return std::nullopt;
  } else if (change.after.unbounded) {
    violation.breach = Breach::unbounded;
  } else {
    violation.breach = Breach::not_measured;
    violation.reason =
        "the baseline has a figure for it, and this build does not. Rebuild it through the "
        "CudaBudget launcher";
  }
  violation.resource = change.resource;
  violation.severity = rule.warn_only ? Severity::warning : Severity::error;
  violation.authority = Authority::baseline;
  violation.limit = allowed;
  violation.baseline = before;
  violation.rule = rule.at;
  return violation;
}

/// Everything on such an architecture is new, so nothing on it could fail.
std::vector<Note> new_archs(const Measured& measured, const Snapshot& baseline, const Rule& rule) {
  Words missing;
  for (const Module& module : measured.modules) {
    const bool known = std::ranges::find(baseline.modules, module.arch, &Snapshot::Module::arch) !=
                       baseline.modules.end();
    if (!known && rule.covers(module.arch)) add_once(missing, module.arch.name());
  }
  if (missing.empty()) return {};
  return {{rule.at, "the baseline has no figures for " + join(missing, " ") +
                        "; accept it again to add them"}};
}

}  // namespace

Snapshot baseline_of(const Measured& measured) {
  Snapshot snapshot = snapshot_of(measured.modules, measured.toolkit);
  snapshot.sources.clear();
  return snapshot;
}

BaselineJudgement judge_baseline(const Measured& measured, const Snapshot& baseline,
                                 const Rule& rule, const std::vector<Violation>& known) {
  Objections objections;
  Diff diff = compare(baseline, snapshot_of(measured.modules, measured.toolkit));
  diff.before = {Reference::Kind::baseline};
  diff.after = measured.target;
  std::set<FigureKey> failing;
  for (const Violation& violation : known) {
    if (violation.severity == Severity::error) failing.insert(violation.figure());
  }
  const auto judge = [&](const auto& entry, const std::optional<std::string>& kernel,
                         const std::optional<std::string>& mangled) {
    if (entry.change != Change::changed || !rule.covers(entry.arch)) return;
    for (const FigureChange& figure : entry.figures) {
      auto violation = growth_violation(figure, rule);
      if (!violation || failing.contains({figure.resource, entry.module, mangled})) continue;
      violation->module = entry.module;
      violation->arch = entry.arch;
      violation->kernel = kernel;
      violation->mangled = mangled;
      violation->hardware_limit = hardware_limit(figure.resource, entry.arch, measured.toolkit);
      objections.violations.push_back(std::move(*violation));
    }
  };
  for (const ModuleChange& module : diff.modules) {
    if (rule.kernels.empty()) judge(module, std::nullopt, std::nullopt);
  }
  for (const KernelChange& kernel : diff.kernels) {
    if (rule.covers_kernel(kernel.name)) judge(kernel, kernel.name, kernel.mangled);
  }
  for (const Gap& gap : measured.gaps) {
    auto violation = growth_violation({Resource::cmem, {0}, {}}, rule).value_or(Violation{});
    violation.limit.reset();
    violation.baseline.reset();
    violation.reason = gap.reason;
    if (!failing.contains({Resource::cmem, std::nullopt, std::nullopt})) {
      objections.violations.push_back(std::move(violation));
    }
  }
  objections.warnings = new_archs(measured, baseline, rule);
  return {std::move(objections), std::move(diff)};
}

}  // namespace cuda_budget
