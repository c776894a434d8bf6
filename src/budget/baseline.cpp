#include "budget/baseline.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "budget/bank_growth.hpp"
#include "budget/limits.hpp"
#include "compare/diff.hpp"
#include "compare/sections.hpp"
#include "compare/size_diff.hpp"
#include "compiler/flags.hpp"
#include "figures/occupancy.hpp"
#include "names/stable_names.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// Returns the worst figure that passes.
double tolerated(const Rule& rule, Resource resource, double before) {
  const Tolerance tolerance = rule.tolerances[resource].value_or(Tolerance{rule.tolerance});
  const double slack = std::max(before * tolerance.percent / 100, tolerance.amount);
  constexpr double rounding = 1e-9;
  const double whole =
      info(resource).scale == Scale::percent ? slack : std::floor(slack + rounding);
  return info(resource).at_least ? std::max(before - whole, 0.0) : before + whole;
}

std::optional<double> amount_of(const Figure& figure) {
  return figure.value ? std::optional(static_cast<double>(*figure.value)) : std::nullopt;
}

/// Where the baseline does not describe the launch, today's stands in.
std::optional<Demand> earlier_demand(const Snapshot::Kernel& before, const Kernel& today) {
  const auto registers = before.figures[Resource::regs].value;
  const auto shared = before.figures[Resource::smem].value;
  if (!registers || !shared) return std::nullopt;
  const Snapshot::Launch launch = before.launch.value_or(
      Snapshot::Launch{today.barriers, today.launch_bound, today.required_threads});
  return Demand{
      *registers,        *shared, 0, launch.barriers, launch.launch_bound, launch.required_threads,
      today.tensor_share};
}

class BaselineJudge {
 public:
  BaselineJudge(const Measured& measured, const Rule& rule, const std::vector<Rule>& rules,
                const std::vector<Violation>& known)
      : measured_(&measured), rule_(&rule), rules_(&rules) {
    for (const Violation& violation : known) {
      if (violation.severity == Severity::error && violation.authority == Authority::baseline)
        failing_.insert(violation.figure());
    }
    for (const Module& module : measured.modules) {
      auto& kernels = kernels_[module.id];
      for (const Kernel& kernel : module.kernels) kernels[kernel.mangled] = &kernel;
    }
  }

  Objections judge(const Matching& matching, const std::vector<Arch>& new_archs) && {
    for (const ModulePair& pair : matching.modules) {
      if (pair.after != nullptr && rule_->kernels.empty() && rule_->covers(pair.after->arch))
        judge_module_pair(pair);
    }
    // On a new architecture the modules are what is new, unless the rule is about kernels alone.
    for (const KernelPair& pair : matching.kernels) {
      if (pair.after != nullptr &&
          (!rule_->kernels.empty() || !is_among(pair.after->arch, new_archs)))
        judge_kernel_pair(pair);
    }
    if (rule_->guards(Resource::fatbin)) judge_stored_bytes(matching);
    for (const Gap& gap : measured_->gaps) {
      Violation violation;
      violation.resource = rule_->guarded.empty() ? Resource::cmem : rule_->guarded.front();
      violation.breach = Breach::not_measured;
      violation.reason = gap.reason;
      object(std::move(violation));
    }
    for (const Arch& arch : new_archs) {
      if (rule_->covers(arch)) add_once(lacking_, arch.name());
    }
    if (!lacking_.empty()) {
      objections_.warnings.push_back({rule_->at, "the baseline has no figures for " +
                                                     join(lacking_, " ") +
                                                     "; accept it again to add them"});
    }
    if (!unguarded_.empty()) {
      objections_.warnings.push_back(
          {rule_->at,
           formatted(
               "the baseline cannot guard {} of some kernels, for which that was not measured",
               join(unguarded_, " or "))});
    }
    return std::move(objections_);
  }

 private:
  void object(Violation violation) {
    if (failing_.contains(violation.figure())) return;
    const bool is_mild = rule_->warn_only || violation.breach == Breach::may_be_low;
    violation.severity = is_mild ? Severity::warning : Severity::error;
    violation.authority = Authority::baseline;
    violation.rule = rule_->at;
    if (violation.arch) {
      violation.hardware_limit =
          hardware_limit(violation.resource, *violation.arch, measured_->toolkit);
    }
    objections_.violations.push_back(std::move(violation));
  }

  void object_to_newcomer(Violation subject, Resource resource,
                          const PerResource<Figure>& figures) {
    subject.resource = resource;
    subject.breach = Breach::added;
    subject.used = amount_of(figures[resource]);
    object(std::move(subject));
  }

  /// `subject` says whose figure it is.
  void hold(const Violation& subject, Resource resource, std::optional<double> before,
            std::optional<double> now, bool unbounded = false, std::optional<Size> at_most = {}) {
    if (!before) return;
    const double limit = tolerated(*rule_, resource, *before);
    const bool holds = now && (info(resource).at_least ? *now >= limit : *now <= limit);
    if (holds && static_cast<double>(at_most.value_or(0)) <= limit) return;
    Violation violation = subject;
    violation.resource = resource;
    violation.used = now;
    violation.limit = limit;
    violation.baseline = violation.before = before;
    if (holds) violation.breach = Breach::may_be_low;
    if (!now) violation.breach = unbounded ? Breach::unbounded : Breach::not_measured;
    if (violation.breach == Breach::not_measured) {
      violation.reason =
          resource == Resource::fatbin
              ? measured_->size_problem
              : "the baseline has a figure for it, and this build does not. Rebuild it through the "
                "CudaBudget launcher";
    }
    object(std::move(violation));
  }

  void hold_figure(const Violation& subject, Resource resource, const Figure& before,
                   const Figure& now, std::optional<Size> at_most = {}) {
    // The guard is newer than the file, or the build that was accepted had no log.
    if (before == Figure{} && now != Figure{})
      add_once(lacking_, std::string(info(resource).keyword));
    hold(subject, resource, amount_of(before), amount_of(now), now.unbounded, at_most);
  }

  void judge_stored_bytes(const Matching& matching) {
    const auto stored = [&](const Snapshot* side) {
      return side->size ? Figure{stored_for(*side->size, rule_->archs)} : Figure{};
    };
    Violation subject;
    subject.summed_archs = rule_->archs;
    hold_figure(subject, Resource::fatbin, stored(matching.before), stored(matching.after));
  }

  void judge_module_pair(const ModulePair& pair) {
    Violation subject;
    subject.module = pair.after->id;
    subject.arch = pair.after->arch;
    if (pair.before == nullptr && rule_->no_new && holds_anything(pair)) {
      object_to_newcomer(subject, Resource::cmem, pair.after->figures);
      return;
    }
    for (const ResourceInfo& resource : resources()) {
      if (resource.of_module == nullptr || !rule_->guards(resource.id)) continue;
      const Figure& now = pair.after->figures[resource.id];
      if (resource.bank != nullptr) {
        const BankBaseline before = bank_baseline(pair, resource.id);
        subject.reason = before.reason;
        if (const Size left_out = pair.after->left_out[resource.id]; left_out > 0) {
          subject.reason = formatted(
              "{}{} of paths, as from __FILE__, and of padding are not counted, since they differ "
              "between checkouts.",
              before.reason ? *before.reason + "\n" : "", counted(left_out, "byte"));
        }
        hold_figure(subject, resource.id, before.figure, now);
        subject.reason.reset();
      } else if (pair.before != nullptr) {
        hold_figure(subject, resource.id, pair.before->figures[resource.id], now);
      }
    }
  }

  /// A file of host code makes a module too, and after a move nothing tells whose it was.
  [[nodiscard]] bool holds_anything(const ModulePair& pair) const {
    return std::ranges::any_of(pair.symbols_after,
                               [](const auto* symbol) { return symbol->name != tag_objects; }) ||
           std::ranges::any_of(kernels_.at(pair.after->id), [](const auto& entry) {
             const Kernel& kernel = *entry.second;
             return !is_placeholder_kernel(kernel.name) && !kernel.origin.toolkit;
           });
  }

  void judge_kernel_pair(const KernelPair& pair) {
    const Snapshot::Kernel& after = *pair.after;
    const Kernel& kernel = *kernels_.at(after.module).at(after.mangled);
    std::vector<const Rule*> on_arch;
    for (const Rule& rule : *rules_) {
      if (rule.covers(after.arch)) on_arch.push_back(&rule);
    }
    const std::vector<const Rule*> rules = rules_for(kernel, on_arch);
    if (!is_among(rule_, rules)) return;
    Violation subject;
    subject.module = after.module;
    subject.arch = after.arch;
    subject.kernel = after.name;
    subject.mangled = after.mangled;
    if (pair.before == nullptr) {
      if (rule_->no_new && !pair.known_copy)
        object_to_newcomer(subject, Resource::regs, after.figures);
      return;
    }
    for (const ResourceInfo& resource : resources()) {
      if (resource.of_kernel == nullptr || !rule_->guards(resource.id)) continue;
      subject.limited_by =
          resource.at_least ? std::optional(kernel.block_limited_by) : std::nullopt;
      const Figure& before = pair.before->figures[resource.id];
      const Figure& now = after.figures[resource.id];
      hold_figure(subject, resource.id, before, now, upper_bound_of(kernel, resource.id));
      // PTX has no such figures at all, so they are missed only if the rule names them.
      if (before == Figure{} && now == Figure{} && (kernel.registers || !rule_->guarded.empty()))
        add_once(unguarded_, std::string(resource.keyword));
    }
    if (rule_->guards(Resource::occupancy))
      hold_occupancy(subject, *pair.before, kernel, launch_asked_by(rules).value_or(AskedLaunch{}));
  }

  /// Both sides are worked out for the launch that the rules describe today.
  void hold_occupancy(Violation subject, const Snapshot::Kernel& before, const Kernel& kernel,
                      const AskedLaunch& launch) {
    const ArchLimits* limits = limits_of(before.arch);
    if (limits == nullptr) {
      subject.resource = Resource::occupancy;
      subject.breach = Breach::not_measured;
      subject.reason = formatted("this release of CudaBudget does not know the limits of {}",
                                 before.arch.name());
      object(std::move(subject));
      return;
    }
    subject.dynamic_shared =
        rule_->dynamic_shared > 0 ? rule_->dynamic_shared : launch.dynamic_shared;
    const auto percent_at = [&](std::optional<Demand> demand) -> std::optional<double> {
      if (!demand) return std::nullopt;
      demand->dynamic_shared = subject.dynamic_shared;
      const Occupancy occupancy = occupancy_of(*limits, *demand, launch.threads);
      subject.limited_by = occupancy.limited_by;
      return occupancy.percent;
    };
    const auto then = percent_at(earlier_demand(before, kernel));
    const auto now = percent_at(demand_of(kernel));
    hold(subject, Resource::occupancy, then, now);
  }

  const Measured* measured_;
  const Rule* rule_;
  const std::vector<Rule>* rules_;
  std::set<FigureKey> failing_;
  std::map<std::optional<ModuleKey>, std::map<std::string_view, const Kernel*>> kernels_;
  Words lacking_;
  Words unguarded_;
  Objections objections_;
};

}  // namespace

std::map<Location, Words> flags_by_source(const Measured& measured, FlagsKept kept) {
  std::map<Location, Words> flags;
  std::map<Words, Size> uses;
  for (const auto& [unit, compile] : measured.provenance.compiles) {
    Words own = flags_of(compile.invocation);
    if (kept == FlagsKept::portable) {
      for (std::string& flag : own) flag = portable_flag(flag);
      std::erase(own, "");
    }
    ++uses[own];
    flags[portable_source(unit)] = std::move(own);
  }
  if (flags.empty()) return flags;
  const Words& usual =
      std::ranges::max_element(uses, {}, [](const auto& use) { return use.second; })->first;
  std::erase_if(flags, [&](const auto& entry) { return entry.second == usual; });
  flags[{}] = usual;
  return flags;
}

Snapshot baseline_of(const Measured& measured, const std::vector<Rule>& rules, const Path& file) {
  Snapshot snapshot = snapshot_of(measured.modules, measured.toolkit);
  snapshot.sources.clear();
  snapshot.flags = flags_by_source(measured, FlagsKept::portable);
  for (Snapshot::Kernel& kernel : snapshot.kernels) kernel.code_digest = 0;
  snapshot.size = size_snapshot_of(measured.size);
  for (const ResourceInfo& resource : resources()) {
    const auto guards_it = [&](const Rule& rule) {
      return rule.baseline == file && rule.guards(resource.id);
    };
    if (resource.in_every_baseline || std::ranges::any_of(rules, guards_it)) continue;
    if (resource.id == Resource::fatbin) snapshot.size.reset();
    for (Snapshot::Module& module : snapshot.modules) module.figures[resource.id] = {};
    for (Snapshot::Kernel& kernel : snapshot.kernels) kernel.figures[resource.id] = {};
  }
  return snapshot;
}

BaselineJudgement judge_baseline(const Measured& measured, const Snapshot& baseline,
                                 const Rule& rule, const std::vector<Rule>& rules,
                                 const std::vector<Violation>& known) {
  Snapshot today = snapshot_of(measured.modules, measured.toolkit);
  today.size = size_snapshot_of(measured.size);
  const Snapshot built = without_sections(baseline, archs_not_built(baseline, today));
  const Matching matching = match(built, today);
  Diff diff = diff_of(matching);
  diff.before = {Reference::Kind::baseline};
  diff.after = measured.target;
  Objections objections =
      BaselineJudge(measured, rule, rules, known).judge(matching, diff.new_archs);
  if (baseline.target != measured.target && are_unrelated(baseline, today)) {
    objections.warnings.push_back(
        {rule.at,
         formatted("the baseline {}has none of these kernels, symbols or files, so it does not "
                   "guard them",
                   baseline.target.empty() ? "" : "is that of " + baseline.target + ", and ")});
  }
  return {std::move(objections), std::move(diff)};
}

}  // namespace cuda_budget
