#include "probe/fix_finder.hpp"

#include <algorithm>
#include <span>

#include "budget/perf_notices.hpp"
#include "figures/occupancy.hpp"
#include "figures/register_caps.hpp"
#include "source/kernel_source.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// A change that may bring a kernel within its budget. One that does when it is tried is a `Fix`.
struct Remedy {
  FixKind kind = FixKind::attribute;
  LaunchAttributes attributes = {};
  Size argument = 0;  ///< The argument that becomes `__grid_constant__`. The first is 1.
  std::string flag = {};
  /// The file that takes the flag, if that is not the kernel's.
  std::optional<UnitKey> unit = std::nullopt;

  /// Returns the change as a user writes it.
  [[nodiscard]] std::string text() const {
    if (kind == FixKind::attribute) return attribute_text(attributes);
    if (kind == FixKind::lto) return "INTERPROCEDURAL_OPTIMIZATION";
    return kind == FixKind::argument ? "const __grid_constant__" : flag;
  }
};

/// Where an attribute is changed. The front end also sees an attribute, so a change to the source
/// is exact. A change to the PTX is much quicker, and gives nearly the same.
enum class TrialLevel : std::uint8_t { source, ptx };

struct Trial {
  Status status;
  std::optional<Kernel> kernel = std::nullopt;
  TrialLevel level = TrialLevel::source;
};

using Builds = std::span<const KernelBuild>;

Remedy register_attribute(Size registers) { return {.attributes = {{}, {}, {}, registers}}; }

class FixFinder {
 public:
  FixFinder(LineFinder& finder, const std::vector<KernelBuild>& builds)
      : finder_(&finder),
        builds_(builds),
        module_(builds.front().referee.subject().module),
        kernel_(builds.front().referee.subject().kernel),
        violation_(builds.front().referee.subject().violation),
        limits_(limits_of(module_->arch)),
        inquiry_(builds.front().inquiry),
        attributes_(inquiry_->attributes.value_or(LaunchAttributes{})),
        by_link_(is_made_by_link(finder.measured(), id_of(*module_, *kernel_))) {}

  void find() {
    const Resource resource = violation_->resource;
    if (resource == Resource::literals) keep_literals_in_code();
    if (limits_ == nullptr || !(inquiry_->attributes || inquiry_->debug)) return;
    const Compile* compile = finder_->compile_of(kernel_->origin.unit());
    const auto change = compile != nullptr
                            ? finder_->optimising_change(compile->invocation, module_->arch)
                            : std::nullopt;
    if (change &&
        offer({.kind = change->adds ? FixKind::flag : FixKind::without_flag, .flag = change->flag}))
      return;
    // The other changes start from the attributes in the kernel's PTX.
    if (!inquiry_->attributes) return;
    if (inquiry_->outside_lto && offer({.kind = FixKind::lto})) return;
    if (resource == Resource::perf_warnings) {
      settle_warnings();
    } else if (resource == Resource::stack) {
      shrink_stack();
    } else if (resource == Resource::spills ||
               (resource == Resource::smem && inquiry_->spills_to_shared)) {
      allow_more_registers();
    } else if (resource == Resource::threads && kernel_->register_chain.empty()) {
      allow_block();
    } else if (resource == Resource::regs || info(resource).at_least) {
      cap_registers();
    }
  }

 private:
  /// Returns the terms of the compiler that made a file, which is the kernel's unless one is given.
  [[nodiscard]] const CompilerTerms& terms(const std::optional<UnitKey>& unit = {}) const {
    const Compile* compile = finder_->compile_of(unit.value_or(kernel_->origin.unit()));
    return terms_of(compile != nullptr ? toolchain_of(compile->invocation).compiler
                                       : module_->compiler);
  }

  [[nodiscard]] bool has_maxnreg() const {
    return terms().has_maxnreg && !toolkit_before(module_->toolkit, {12, 4});
  }

  [[nodiscard]] Remedy register_flag(Size registers,
                                     const std::optional<UnitKey>& unit = {}) const {
    return {.kind = FixKind::flag,
            .flag = formatted("{}={}", terms(unit).register_cap, registers),
            .unit = unit};
  }

  [[nodiscard]] Remedy ptxas_flag(std::string_view option,
                                  const std::optional<UnitKey>& unit) const {
    return {
        .kind = FixKind::flag, .flag = formatted("{}{}", terms(unit).ptxas, option), .unit = unit};
  }

  [[nodiscard]] Remedy bound(Size threads, std::optional<Size> blocks) const {
    return {.attributes = {threads, blocks, attributes_.max_cluster_blocks, {}}};
  }

  /// The most registers with which the kernel meets its budget on every architecture.
  [[nodiscard]] Size most_registers() const {
    Size most = hardware::registers_per_thread;
    for (const KernelBuild& build : builds_) {
      if (build.inquiry != nullptr)
        most = std::min(most, build.inquiry->most_registers.value_or(0));
    }
    return most;
  }

  [[nodiscard]] bool can_apply(const Remedy& remedy) const {
    if (remedy.kind == FixKind::attribute || remedy.kind == FixKind::argument)
      return !inquiry_->in_library;
    const UnitKey unit = remedy.unit.value_or(kernel_->origin.unit());
    return finder_->compile_of(unit) != nullptr &&
           !is_made_by_link(finder_->measured(), {module_, unit, {}});
  }

  [[nodiscard]] Fix fix_from(const Remedy& remedy, const Referee& referee,
                             const Kernel& result) const {
    Fix fix;
    fix.kind = remedy.kind;
    fix.change = remedy.text();
    const bool edits_kernel = remedy.kind == FixKind::attribute || remedy.kind == FixKind::argument;
    fix.at =
        edits_kernel ? inquiry_->defined_at : remedy.unit.value_or(kernel_->origin.unit()).source;
    if (remedy.kind == FixKind::argument) fix.argument = remedy.argument;
    fix.registers = result.registers;
    fix.spill_stores = result.spill_stores;
    fix.stack = result.stack;
    fix.max_threads_per_block = referee.largest_block_of(result);
    fix.occupancy = referee.occupancy_percent(result);
    return fix;
  }

  /// Returns nothing if the place of the change is not found.
  std::optional<Variant> variant_for(const Remedy& remedy, const Case& subject, TrialLevel level) {
    if (remedy.kind == FixKind::lto) return Variant{.lto = true};
    Variant variant;
    if (!remedy.flag.empty()) variant.flags = {{remedy.flag, remedy.kind == FixKind::flag}};
    if (level == TrialLevel::ptx) {
      const LinedFunction& own = code_of(subject);
      if (own.bodies.empty()) return std::nullopt;
      const PtxDefinition& kernel = *own.ptx->outline.find(kernel_->mangled);
      variant.ptx = remedy.flag.empty() ? with_attributes(own.ptx->text, kernel, remedy.attributes)
                                        : own.ptx->text;
    }
    if (variant.ptx || !remedy.flag.empty()) return variant;
    const Compile* compile = finder_->compile_of(kernel_->origin.unit());
    if (compile == nullptr) return std::nullopt;
    const std::string text = finder_->preprocessed(*compile, subject.module->arch).value_or("");
    const KernelSource source{kernel_->name, text, compile->invocation.command.folder};
    variant.edits = remedy.kind == FixKind::attribute
                        ? attribute_edits(source, remedy.attributes)
                        : grid_constant_edits(source, remedy.argument);
    return variant.edits.empty() ? std::nullopt : std::optional(variant);
  }

  LinedFunction& code_of(const Case& subject) {
    return finder_->with_ptx(finder_->find(id_of(*subject.module, *subject.kernel)));
  }

  /// Tries the change on the architectures side by side.
  std::vector<Trial> run(const Remedy& remedy, Builds builds, TrialLevel level) {
    const UnitKey unit = remedy.unit.value_or(kernel_->origin.unit());
    std::vector<Experiment> experiments;
    for (const KernelBuild& build : builds) {
      const Case& subject = build.referee.subject();
      auto variant = variant_for(remedy, subject, level);
      if (!variant) break;
      experiments.push_back({{subject.module, {unit}, subject.kernel}, std::move(*variant)});
    }
    std::vector<Trial> trials;
    for (const ExperimentResult& result : finder_->experiments().run_all(experiments))
      trials.push_back(trial_from(result, builds[trials.size()].referee.subject(), level));
    trials.resize(builds.size(), {finder_->ran_out_of_time() ? not_run(Obstacle::out_of_time)
                                                             : Status{Ending::not_run}});
    return trials;
  }

  Trial trial_from(const ExperimentResult& result, const Case& subject, TrialLevel level) {
    const Kernel* found = result.version_of(*subject.kernel);
    if (found == nullptr)
      return {result.status.ok() ? not_run(Obstacle::tool_failed) : result.status};
    Kernel kernel = *found;
    // A warning that names no function is about a `setmaxnreg`, which another kernel may hold.
    if (has_doubtful_warning(kernel) && kernel.perf_warnings) {
      const std::vector<PtxBody>& bodies = code_of(subject).bodies;
      if (!bodies.empty() && std::ranges::none_of(bodies, [](const PtxBody& body) {
            return body.setmaxnreg.has_value();
          })) {
        std::erase_if(*kernel.perf_warnings,
                      [](const PerfWarning& warning) { return !warning.function; });
      }
    }
    return {result.status, std::move(kernel), level};
  }

  /// An attribute is tried on the PTX where it cannot be tried on the source. Under LTO that comes
  /// first, since the time may not last for a link.
  std::vector<Trial> run(const Remedy& remedy, Builds builds) {
    if (remedy.kind != FixKind::attribute) return run(remedy, builds, TrialLevel::source);
    const auto estimates = by_link_ ? run(remedy, builds, TrialLevel::ptx) : std::vector<Trial>{};
    std::vector<Trial> trials = run(remedy, builds, TrialLevel::source);
    for (std::size_t i = 0; i < trials.size(); ++i) {
      if (trials[i].status.ending != Ending::not_run) continue;
      trials[i] = by_link_ ? estimates[i] : run(remedy, builds.subspan(i, 1), TrialLevel::ptx)[0];
    }
    return trials;
  }

  /// Tries the change on each architecture, and returns whether it meets the budget on all.
  bool offer(const Remedy& remedy) {
    if (!can_apply(remedy)) return false;
    std::vector<Fix> fixes;
    Words archs;
    Words breaks;
    // The others are compiled only once the change has worked on the worst.
    std::vector<Trial> trials = run(remedy, builds_.first(1));
    for (const KernelBuild& build : builds_) {
      if (fixes.size() == 1) append(trials, run(remedy, builds_.subspan(1)));
      const Case& subject = build.referee.subject();
      const Trial& trial = trials[fixes.size()];
      const Status& status = trial.status;
      const std::optional<Kernel>& result = trial.kernel;
      if (status.ending == Ending::not_run) {
        if (!inquiry_->obstacle) inquiry_->obstacle = status.obstacle;
        break;
      }
      const auto broken = result ? build.referee.broken_by(*result) : std::set<Resource>{};
      if (!result || !build.referee.meets_budget(*result) ||
          broken.contains(violation_->resource)) {
        const VainTrial vain{remedy.text(), status.ending, subject.module->arch};
        if (remedy.kind != FixKind::without_flag && !is_among(vain, inquiry_->in_vain))
          inquiry_->in_vain.push_back(vain);
        return false;
      }
      fixes.push_back(fix_from(remedy, build.referee, *result));
      fixes.back().estimated = trial.level == TrialLevel::ptx;
      archs.push_back(subject.module->arch.name());
      for (const Resource resource : broken) add_once(breaks, std::string(info(resource).keyword));
    }
    for (std::size_t i = 0; i < fixes.size(); ++i) {
      fixes[i].archs = archs;
      fixes[i].breaks = breaks;
      if (Inquiry* inquiry = builds_[i].inquiry) inquiry->fixes.push_back(std::move(fixes[i]));
    }
    return !fixes.empty();
  }

  void cap_registers() {
    if (violation_->resource == Resource::regs && violation_->toolchain_limit)
      make_room_for_callee();
    const Size registers = most_registers();
    if (registers < limits_->lowest_register_cap() || registers >= kernel_->registers) return;
    if (!kernel_->register_chain.empty()) {
      // No attribute caps a device function. The second flag leaves the file's kernels alone.
      const UnitKey unit = id_of(*module_, kernel_->register_chain.back()).unit;
      if (offer(register_flag(registers, unit))) return;
      offer(ptxas_flag(formatted("--device-function-maxrregcount={}", registers), unit));
      return;
    }
    const auto attributes = capping_attributes(*limits_, {attributes_, registers, has_maxnreg()});
    if (attributes && offer({.attributes = *attributes})) return;
    // The number of blocks that one GPU needs can be more than another one holds.
    if (attributes && attributes->min_blocks && has_maxnreg() &&
        offer(register_attribute(registers)))
      return;
    // A kernel's own attribute outranks the flag.
    if (!attributes_.max_registers && !attributes_.min_blocks) offer(register_flag(registers));
  }

  /// The link failed because the kernel's cap is below what a callee takes.
  void make_room_for_callee() {
    Demand demand;
    demand.registers = kernel_->registers.value_or(0);
    if (violation_->rule && violation_->limit < static_cast<double>(demand.registers)) return;
    if (!attributes_.max_threads) {
      offer(attributes_.max_registers ? register_attribute(demand.registers)
                                      : register_flag(demand.registers));
    } else if (const Size blocks = resident_blocks(*limits_, demand, *attributes_.max_threads);
               blocks > 0) {
      offer(bound(*attributes_.max_threads, blocks));
    }
  }

  void allow_block() {
    const auto threads = static_cast<Size>(violation_->limit.value_or(0));
    if (violation_->limited_by == Limiter::registers) {
      if (offer(bound(threads, {})) || most_registers() < limits_->lowest_register_cap()) return;
      offer(register_flag(most_registers()));
    } else if (violation_->limited_by == Limiter::launch_bounds) {
      offer(bound(threads, {}));
      // The bound may be there only to cap registers, which this does without capping the block.
      const Size allowed = registers_for_block(*limits_, threads);
      if (has_maxnreg())
        offer(register_attribute(std::min(allowed, kernel_->register_cap.value_or(allowed))));
    }
  }

  void allow_more_registers() {
    std::vector<Remedy> remedies;
    const bool capped_by_flag = kernel_->register_cap && attributes_ == LaunchAttributes{};
    const LaunchAttributes current =
        capped_by_flag ? LaunchAttributes{{}, {}, {}, kernel_->register_cap} : attributes_;
    for (const LaunchAttributes& looser : looser_attributes(*limits_, current)) {
      remedies.push_back(capped_by_flag ? register_flag(looser.max_registers.value_or(0))
                                        : Remedy{.attributes = looser});
    }
    if (remedies.empty() || !can_apply(remedies.front())) return;
    // Quick trials on the PTX find the least change, and only that one is compiled from source.
    const Referee& referee = builds_.front().referee;
    const auto least = std::ranges::partition_point(
        remedies.begin(), remedies.end() - 1, [&](const Remedy& remedy) {
          const auto result = run(remedy, builds_.first(1), TrialLevel::ptx)[0].kernel;
          return !result || !referee.meets_budget(*result);
        });
    if (offer(*least) || least + 1 == remedies.end() || offer(*(least + 1))) return;
    if (least + 2 != remedies.end()) offer(remedies.back());
  }

  /// A change is tried only if the rows that it removes would be enough.
  void shrink_stack() {
    const double excess = violation_->used.value_or(0) - violation_->limit.value_or(0);
    for (const WhereRow& row : inquiry_->where) {
      // Removing a variable also removes the padding after it.
      constexpr Size most_padding = 15;
      if (static_cast<double>(row.amount + most_padding) < excess) continue;
      if (row.argument) offer({.kind = FixKind::argument, .argument = *row.argument});
      if (row.kind == RowKind::spill_space) allow_more_registers();
    }
  }

  void keep_literals_in_code() {
    std::optional<UnitKey> unit;
    if (!kernel_->literal_functions.empty())
      unit = id_of(*module_, kernel_->literal_functions.front()).unit;
    offer(ptxas_flag("--disable-optimizer-constants", unit));
  }

  void settle_warnings() {
    const auto has = [&](PerfWarningKind kind) {
      return kernel_->perf_warnings &&
             std::ranges::count(*kernel_->perf_warnings, kind, &PerfWarning::kind) != 0;
    };
    if (has(PerfWarningKind::register_cap_ignored) && attributes_.max_registers) {
      offer(
          register_attribute(std::clamp(*attributes_.max_registers, limits_->lowest_register_cap(),
                                        hardware::registers_per_thread)));
    }
    if (!attributes_.max_threads) return;
    const Size threads = std::min(*attributes_.max_threads, hardware::threads_per_block);
    Size most = most_blocks(*limits_, threads);
    for (const KernelBuild& build : builds_) {
      if (const ArchLimits* limits = limits_of(build.referee.subject().module->arch))
        most = std::min(most, most_blocks(*limits, threads));
    }
    if (has(PerfWarningKind::launch_bound_ignored)) {
      offer(bound(threads, std::min(attributes_.min_blocks, std::optional(most))));
    } else if (attributes_.min_blocks != 1) {
      // One block fixes the register count at entry, and at the highest that this block allows.
      offer(bound(threads, 1));
    }
  }

  LineFinder* finder_;
  Builds builds_;
  const Module* module_;
  const Kernel* kernel_;
  const Violation* violation_;
  const ArchLimits* limits_;
  Inquiry* inquiry_;
  LaunchAttributes attributes_;
  bool by_link_;
};

}  // namespace

void find_fixes(LineFinder& finder, const std::vector<KernelBuild>& builds) {
  FixFinder(finder, builds).find();
}

}  // namespace cuda_budget
