#include "gate/build_verdict.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "explain/combined.hpp"
#include "gate/check.hpp"
#include "gate/past_builds.hpp"
#include "gate/receipt.hpp"
#include "gate/stale_targets.hpp"
#include "gate/store.hpp"
#include "pipeline/pipeline.hpp"
#include "render/text.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

struct TargetReport {
  const BuildTarget* target;
  Report report;
};

/// A failed check removes its output, and a user's step may move one, so the files cannot tell all.
std::optional<Report> standing_report(const Plan& plan) {
  const Receipt receipt = read_receipt(plan);
  const bool stands = receipt.current == Current::verdict &&
                      (receipt.finality == Finality::final || receipt.verdict == Verdict::fail);
  return stands ? read_stored_report(plan) : std::nullopt;
}

Criteria criteria_for(const Plan& plan, const Measured& measured) {
  Criteria criteria = criteria_of(plan);
  criteria.last_pass = read_last_pass(plan);
  if (measured.complete && measured.gaps.empty())
    criteria.baselines = baselines_of(plan, criteria.rules);
  return criteria;
}

/// The figures and rules of every target that has a budget. A fix for one must not break another.
class BudgetedTargets {
 public:
  BudgetedTargets(const std::vector<Plan>& plans,
                  const std::map<const BuildTarget*, TargetFigures>& figures, bool are_needed) {
    if (!are_needed) return;
    for (const Plan& plan : plans) {
      for (const auto& [target, one] : figures) {
        if (target->name == plan.target && target->config == plan.config)
          targets_.emplace(plan.paths.plan(), std::pair(for_target(one.measured, plan.name),
                                                        criteria_for(plan, one.measured)));
      }
    }
  }

  [[nodiscard]] std::optional<Report> searched(const Plan& plan, Search search,
                                               ProbeRunner& probes) const {
    const auto own = targets_.find(plan.paths.plan());
    if (own == targets_.end()) return std::nullopt;
    for (const auto& [other, target] : targets_) {
      if (other != own->first) search.neighbours.push_back({&target.first, &target.second});
    }
    return assess(own->second.first, own->second.second, probes, search);
  }

 private:
  std::map<Path, std::pair<Measured, Criteria>> targets_;
};

/// There is none for a target that was not built, or that turned out to have no device code.
std::optional<Report> report_by(const Plan& plan, const TargetFigures* figures,
                                const StaleTargets& stale, ProbeRunner& probes) {
  auto report = standing_report(plan);
  if (!report && figures != nullptr && (is_file(plan.paths.report()) || !is_checked(plan)))
    report = assess(for_target(figures->measured, plan.name), criteria_for(plan, figures->measured),
                    probes);
  if (report) stale.add_finding(*report, plan);
  return report;
}

bool has_something_to_show(const Report& report) {
  return !report.modules.empty() || report.verdict != Verdict::pass;
}

/// Returns the shared libraries that have a report of their own.
std::set<std::string> shared_libraries_shown(const Build& build, const FolderTargets& request) {
  std::set<std::string> names;
  for (const BuildTarget& target : request.targets) {
    const std::optional<Path>& file = target.file;
    if (request.wanted.empty() && file && build.shared_library_at(*file) != nullptr)
      names.insert(target.name);
  }
  return names;
}

/// Code is shown once, with the target that links it or the shared library that holds it. Any other
/// module stays only if a violation is about it.
void leave_out_repeats(Report& report, bool in_a_link,
                       const std::set<std::string>& shared_libraries) {
  std::set<ModuleKey> objected_to;
  for (const Violation& violation : report.violations) {
    if (violation.module) objected_to.insert(*violation.module);
  }
  if (in_a_link) report.size.emplace();
  std::erase_if(report.modules, [&](const Module& module) {
    const bool is_a_librarys =
        !module.part.names.empty() && shared_libraries.contains(module.part.names.front());
    return (in_a_link || is_a_librarys) && !objected_to.contains(module.id);
  });
}

Report as_one(const std::string& name, std::vector<TargetReport> all) {
  if (all.size() == 1) return std::move(all.front().report);
  // Where only one configuration was built, targets keep their plain names.
  const bool one_config = std::ranges::all_of(all, [&](const TargetReport& one) {
    return one.target->config == all.front().target->config;
  });
  std::vector<Report> reports;
  for (auto& [target, report] : all) {
    const std::string owner = one_config ? report.target : target->config + "/" + report.target;
    Report& keyed = reports.emplace_back(with_keys(std::move(report), [&](const ModuleKey& key) {
      return ModuleKey{name, key.part.within(owner), key.arch};
    }));
    for (Module& module : keyed.modules) module.part = module.id.part;
  }
  return combined(name, std::move(reports));
}

}  // namespace

Report verdict_of_build(const Build& build, FolderTargets request, const std::vector<Plan>& plans,
                        Trust trust, ProbeRunner& probes, const MeasureOptions& options,
                        const Search& search) {
  std::multimap<std::pair<std::string, std::string>, const Plan*> plans_by_target;
  for (const Plan& plan : plans) {
    plans_by_target.emplace(std::pair(plan.config, plan.target), &plan);
    request.budgeted[{plan.config, plan.target}] = {plan.coverage, plan.in_all};
  }
  const std::set<std::string> shared_libraries = shared_libraries_shown(build, request);
  std::map<const BuildTarget*, TargetFigures> figures;
  for (TargetFigures& one : measure_each(build, request, probes, options))
    figures.emplace(one.target, std::move(one));

  const StaleTargets stale(build.roots().build, trust, request.targets, plans);
  const BudgetedTargets budgeted(plans, figures, search.is_asked_for());
  std::vector<TargetReport> reports;
  std::vector<TargetVerdict> verdicts;
  for (const BuildTarget& target : request.targets) {
    if (!request.wanted.empty() && !is_among(target.name, request.wanted)) continue;
    const auto found = figures.find(&target);
    const TargetFigures* own = found == figures.end() ? nullptr : &found->second;
    const auto add = [&](Report report) {
      if (has_something_to_show(report)) {
        verdicts.push_back({(target.config.empty() ? "" : target.config + "/") + report.target,
                            report.verdict, main_figures(report)});
      }
      leave_out_repeats(report, own != nullptr && own->in_a_link, shared_libraries);
      if (has_something_to_show(report)) reports.push_back({&target, std::move(report)});
    };
    const auto [first, last] = plans_by_target.equal_range({target.config, target.name});
    if (first == last && own != nullptr) add(assess(own->measured, {}, probes, search));
    for (auto entry = first; entry != last; ++entry) {
      auto report = search.is_asked_for() ? budgeted.searched(*entry->second, search, probes)
                                          : report_by(*entry->second, own, stale, probes);
      if (report) add(std::move(*report));
    }
  }
  Report all = as_one(request.name, std::move(reports));
  all.targets = std::move(verdicts);
  return all;
}

}  // namespace cuda_budget
