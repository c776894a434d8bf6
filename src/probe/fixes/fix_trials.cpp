#include "probe/fixes/fix_trials.hpp"

#include <algorithm>

#include "budget/notices.hpp"
#include "edits/cmake_flags.hpp"
#include "source/kernel_source.hpp"
#include "source/patch.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// Returns the change as a user writes it. `edits` show a bound whose block is a name.
std::string text_of(const Remedy& remedy, const std::vector<Edit>& edits = {}) {
  Words parts;
  if (remedy.kind == FixKind::attribute)
    parts.push_back(edits.empty()
                        ? attribute_text(remedy.attributes)
                        : edits.front().text.substr(0, edits.front().text.rfind(')') + 1));
  if (remedy.kind == FixKind::lto) parts.emplace_back("INTERPROCEDURAL_OPTIMIZATION");
  if (remedy.kind == FixKind::argument) parts.emplace_back("const __grid_constant__");
  if (!remedy.flag.empty()) parts.push_back(remedy.flag);
  if (!remedy.changes.empty()) parts.push_back(describe(remedy.changes));
  return join(parts, ", with ");
}

Price price_of(const Kernel& kernel, const Referee& referee) {
  return {kernel.registers,
          kernel.spill_stores,
          kernel.stack,
          referee.largest_block_of(kernel),
          referee.occupancy_percent(kernel),
          kernel.code,
          kernel.shared};
}

bool is_dearer(const Price& before, const Price& after) {
  return after.spill_stores > before.spill_stores.value_or(0) ||
         (before.stack && after.stack > before.stack) || after.occupancy < before.occupancy;
}

/// Fixes that cost nothing come first, and of those the ones that ask least of the author. An edit
/// goes before a cap, which leaves ptxas to find the registers as it can.
auto rank_of(const Fix& fix) {
  const bool spills_locally = fix.before && fix.after.stack > fix.before->stack;
  return std::tuple(!fix.breaks.empty(), spills_locally, fix.is_trade, fix.effect,
                    fix.kind != FixKind::edit);
}

}  // namespace

void note_newer_file(Fix& fix, const std::vector<Edit>& edits, const Path& object) {
  for (const Edit& edit : edits) {
    if (is_named_like_source(edit.file.string()) && is_file(object) &&
        std::filesystem::last_write_time(edit.file) > std::filesystem::last_write_time(object))
      fix.newer_file = edit.file.string();
  }
}

FixTrials::FixTrials(LineFinder& finder, Reach& reach, FixSubject subject,
                     std::function<bool()> may_judge_others)
    : finder_(&finder),
      reach_(&reach),
      subject_(std::move(subject)),
      may_judge_others_(std::move(may_judge_others)) {}

bool FixTrials::can_apply(const Remedy& remedy) const {
  if (remedy.kind == FixKind::attribute || remedy.kind == FixKind::argument)
    return !inquiry().in_library;
  const UnitKey unit = units_of(remedy).front();
  return finder_->compile_of(unit) != nullptr &&
         (remedy.kind == FixKind::edit ||
          !is_made_by_link(finder_->measured(), {referee().subject().module, unit, {}}));
}

bool FixTrials::is_trade(const Kernel& variant) const {
  return is_dearer(price_of(kernel(), referee()), price_of(variant, referee()));
}

std::vector<UnitKey> FixTrials::units_of(const Remedy& remedy) const {
  const bool has_flag = std::ranges::any_of(
      remedy.changes, [](const CodeChange& change) { return !change.flag.empty(); });
  return remedy.changes.empty() || has_flag
             ? std::vector{remedy.unit.value_or(kernel().origin.unit())}
             : subject_.units;
}

LinedFunction& FixTrials::code_of(const Case& subject) {
  return finder_->with_ptx(finder_->find(id_of(*subject.module, *subject.kernel)));
}

/// Returns nothing if the place of the change is not found.
std::optional<Variant> FixTrials::variant_for(const Remedy& remedy, const Case& subject,
                                              TrialLevel level) {
  if (remedy.kind == FixKind::lto) return Variant{.lto = true};
  Variant variant;
  if (!remedy.flag.empty()) variant.flags = {{remedy.flag, remedy.kind == FixKind::flag}};
  if (level == TrialLevel::ptx) {
    const LinedFunction& own = code_of(subject);
    if (own.bodies.empty() || !remedy.changes.empty()) return std::nullopt;
    const PtxDefinition& definition = *own.ptx->outline.find(kernel().mangled);
    variant.ptx = remedy.flag.empty()
                      ? with_attributes(own.ptx->text, definition, remedy.attributes)
                      : own.ptx->text;
    return variant;
  }
  if (remedy.kind == FixKind::attribute || remedy.kind == FixKind::argument) {
    const Compile* compile = finder_->compile_of(kernel().origin.unit());
    if (compile == nullptr) return std::nullopt;
    const std::string text = finder_->preprocessed(*compile, subject.module->arch).value_or("");
    const KernelSource source{kernel().name, text, compile->invocation.command.folder};
    variant.edits =
        remedy.kind == FixKind::attribute
            ? attribute_edits(source, remedy.attributes,
                              inquiry().attributes.value_or(LaunchAttributes{}).max_threads)
            : grid_constant_edits(source, remedy.argument);
    if (variant.edits.empty()) return std::nullopt;
  }
  append(variant.edits, edits_of(remedy.changes));
  for (const CodeChange& change : remedy.changes) {
    if (!change.flag.empty()) variant.flags.push_back({change.flag, true});
  }
  return variant;
}

std::vector<Trial> FixTrials::run(const std::vector<Attempt>& attempts, TrialLevel level) {
  // With few kernels, building them all costs little, and serves again when the others are judged.
  constexpr std::size_t few_kernels = 3;
  std::vector<Trial> trials(
      attempts.size(),
      {finder_->ran_out_of_time() ? not_run(Obstacle::out_of_time) : Status{Ending::not_run}});
  std::vector<Experiment> experiments;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < attempts.size(); ++i) {
    const auto [remedy, build] = attempts[i];
    const Case& subject = build->referee.subject();
    auto variant = variant_for(*remedy, subject, level);
    if (!variant) continue;
    const bool builds_all = subject.module->kernels.size() <= few_kernels;
    experiments.push_back(
        {{subject.module, units_of(*remedy), builds_all ? nullptr : subject.kernel},
         std::move(*variant)});
    places.push_back(i);
  }
  const std::vector<ExperimentResult> results = finder_->experiments().run_all(experiments);
  for (std::size_t i = 0; i < results.size(); ++i)
    trials[places[i]] =
        trial_from(results[i], attempts[places[i]].second->referee.subject(), level);
  return trials;
}

std::vector<Trial> FixTrials::try_each(const std::vector<Remedy>& remedies, TrialLevel level) {
  std::vector<Attempt> attempts;
  for (const Remedy& remedy : remedies) attempts.emplace_back(&remedy, &builds().front());
  return run(attempts, level);
}

/// An attribute is tried on the PTX where it cannot be tried on the source. Under LTO that comes
/// first, since the time may not last for a link.
std::vector<Trial> FixTrials::run(const Remedy& remedy, Builds builds) {
  std::vector<Attempt> attempts;
  for (const KernelBuild& build : builds) attempts.emplace_back(&remedy, &build);
  if (remedy.kind != FixKind::attribute) return run(attempts, TrialLevel::source);
  const bool by_link =
      is_made_by_link(finder_->measured(), id_of(*referee().subject().module, kernel()));
  const auto estimates = by_link ? run(attempts, TrialLevel::ptx) : std::vector<Trial>{};
  std::vector<Trial> trials = run(attempts, TrialLevel::source);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (trials[i].status.ending == Ending::not_run)
      trials[i] = by_link ? estimates[i] : run({attempts[i]}, TrialLevel::ptx).front();
  }
  return trials;
}

Trial FixTrials::trial_from(const ExperimentResult& result, const Case& subject, TrialLevel level) {
  const Kernel* found = result.version_of(*subject.kernel);
  if (found == nullptr)
    return {result.status.ok() ? not_run(Obstacle::tool_failed) : result.status};
  Kernel variant = *found;
  // A warning that names no function is about a `setmaxnreg`, which another kernel may hold.
  if (has_doubtful_warning(variant) && variant.perf_warnings) {
    const std::vector<PtxBody>& bodies = code_of(subject).bodies;
    if (!bodies.empty() && std::ranges::none_of(bodies, [](const PtxBody& body) {
          return body.setmaxnreg.has_value();
        }))
      std::erase_if(*variant.perf_warnings,
                    [](const PerfWarning& warning) { return !warning.function; });
  }
  return {result.status, std::move(variant), level};
}

Fix FixTrials::describe_fix(const Remedy& remedy, const std::optional<Variant>& variant) const {
  const Measured& measured = finder_->measured();
  const UnitKey unit = units_of(remedy).front();
  std::vector<Edit> edits = variant ? variant->edits : std::vector<Edit>{};
  Fix fix;
  fix.kind = remedy.changes.empty() ? remedy.kind : FixKind::edit;
  fix.change = text_of(remedy, edits);
  fix.at = remedy.kind == FixKind::attribute || remedy.kind == FixKind::argument
               ? inquiry().defined_at
               : unit.source;
  if (remedy.kind == FixKind::edit && !edits.empty()) {
    const std::string before = read_file(edits.front().file).substr(0, edits.front().begin);
    fix.at = measured.roots.stored(Location{
        edits.front().file.string(), static_cast<Size>(std::ranges::count(before, '\n')) + 1});
  }
  if (remedy.kind == FixKind::argument) fix.argument = remedy.argument;
  fix.effect = effect_of(remedy.changes);
  fix.conditions = conditions_of(remedy.changes);
  const Compile* compile = finder_->compile_of(unit);
  if (!variant || compile == nullptr) return fix;
  // A patch must be the whole of a fix, so there is none unless each flag has a place in CMake.
  const std::optional<Location>& rule = referee().subject().violation->rule;
  const auto& units = referee().subject().module->units;
  const bool is_targets_own = std::ranges::any_of(units, [&](const UnitFigures& each) {
    return each.origin.unit() == unit && each.origin.library == measured.target;
  });
  for (const FlagChange& flag : variant->flags) {
    const auto edit =
        flag.adds && rule && is_targets_own
            ? flag_for_source(measured.roots, *rule, measured.target, compile->source, flag.flag)
            : std::nullopt;
    if (!edit) return fix;
    edits.push_back(*edit);
  }
  fix.patch = patch_of(edits, measured.roots.source);
  note_newer_file(fix, edits, compile->object);
  return fix;
}

void FixTrials::note_in_vain(const Remedy& remedy, Ending ending, const Arch& arch) const {
  const VainTrial vain{text_of(remedy), ending, arch};
  if (remedy.kind != FixKind::without_flag && !is_among(vain, inquiry().in_vain))
    inquiry().in_vain.push_back(vain);
}

void FixTrials::hand_out(const Fix& fix, const std::vector<Trial>& trials,
                         const std::map<ModuleKey, Module>& modules) const {
  const auto priced = [&](const KernelBuild& build, const Kernel& variant) {
    Fix own = fix;
    own.before = price_of(*build.referee.subject().kernel, build.referee);
    own.after = price_of(variant, build.referee);
    own.is_trade = is_dearer(*own.before, own.after);
    return own;
  };
  std::vector<std::pair<Inquiry*, Fix>> fixes;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (const auto& variant = trials[i].kernel)
      fixes.emplace_back(builds()[i].inquiry, priced(builds()[i], *variant));
  }
  for (const KernelBuild& other : subject_.likewise) {
    const Case& subject = other.referee.subject();
    const auto module = modules.find(subject.module->id);
    if (module == modules.end()) continue;
    const auto variant =
        std::ranges::find(module->second.kernels, subject.kernel->mangled, &Kernel::mangled);
    if (variant != module->second.kernels.end() && other.referee.meets_budget(*variant))
      fixes.emplace_back(other.inquiry, priced(other, *variant));
  }
  // One edit serves them all, so it is a trade if it is one for any.
  const bool is_trade_for_any =
      std::ranges::any_of(fixes, [](const auto& each) { return each.second.is_trade; });
  for (auto& [inquiry, own] : fixes) {
    own.is_trade = is_trade_for_any;
    if (inquiry == nullptr || std::ranges::count(inquiry->fixes, own.change, &Fix::change) != 0)
      continue;
    inquiry->fixes.push_back(std::move(own));
    std::ranges::stable_sort(inquiry->fixes, {}, rank_of);
  }
}

bool FixTrials::offer(const Remedy& remedy) {
  if (!can_apply(remedy)) return false;
  Words archs;
  Words breaks;
  // The others are compiled only once the change has worked on the worst.
  std::vector<Trial> trials = run(remedy, Builds(builds()).first(1));
  for (const KernelBuild& build : builds()) {
    if (archs.size() == 1) append(trials, run(remedy, Builds(builds()).subspan(1)));
    const Arch& arch = build.referee.subject().module->arch;
    const auto& [status, result, level] = trials[archs.size()];
    if (status.ending == Ending::not_run) {
      if (!inquiry().obstacle) inquiry().obstacle = status.obstacle;
      break;
    }
    const auto broken = result ? build.referee.broken_by(*result) : std::set<Resource>{};
    if (!result || !build.referee.meets_budget(*result) ||
        broken.contains(referee().subject().violation->resource)) {
      note_in_vain(remedy, status.ending, arch);
      return false;
    }
    archs.push_back(arch.name());
    for (const Resource resource : broken) add_once(breaks, std::string(info(resource).keyword));
  }
  if (archs.empty()) return false;
  trials.resize(archs.size());
  const bool is_estimate = std::ranges::count(trials, TrialLevel::ptx, &Trial::level) != 0;
  const auto variant = variant_for(remedy, referee().subject(), TrialLevel::source);
  const bool may_judge = variant && !variant->lto && !is_estimate && may_judge_others_();
  const auto consequences =
      may_judge ? reach_->consequences_of(*variant, units_of(remedy), &kernel()) : std::nullopt;
  if (consequences && !consequences->is_built) {
    note_in_vain(remedy, Ending::did_not_compile, referee().subject().module->arch);
    return false;
  }
  Fix fix = describe_fix(remedy, variant);
  fix.estimated = is_estimate;
  fix.archs = std::move(archs);
  fix.judged_alone = !consequences;
  for (const std::string& broken : consequences ? consequences->breaks : Words{})
    add_once(breaks, broken);
  fix.breaks = std::move(breaks);
  hand_out(fix, trials, consequences.value_or(Consequences{}).modules);
  return true;
}

}  // namespace cuda_budget
