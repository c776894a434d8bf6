#include "probe/fixes/fix_finder.hpp"

#include <algorithm>
#include <span>

#include "figures/occupancy.hpp"
#include "figures/register_caps.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

Remedy register_attribute(Size registers) { return {.attributes = {{}, {}, {}, registers}}; }

class FixFinder {
 public:
  explicit FixFinder(FixTrials& trials)
      : trials_(&trials),
        finder_(&trials.finder()),
        builds_(trials.builds()),
        module_(trials.referee().subject().module),
        kernel_(trials.referee().subject().kernel),
        violation_(trials.referee().subject().violation),
        limits_(limits_of(module_->arch)),
        inquiry_(&trials.inquiry()),
        attributes_(inquiry_->attributes.value_or(LaunchAttributes{})) {}

  /// Returns the attribute that holds the kernel to the registers that its budget allows, if one
  /// can.
  [[nodiscard]] std::optional<Remedy> cap() const {
    const Size registers = most_registers();
    if (limits_ == nullptr || !inquiry_->attributes || registers < limits_->lowest_register_cap() ||
        registers >= kernel_->registers || !kernel_->register_chain.empty())
      return std::nullopt;
    const auto attributes = capping_attributes(*limits_, {attributes_, registers, has_maxnreg()});
    if (attributes && attributes->min_blocks && has_maxnreg() &&
        registers_for_blocks(*limits_, attributes->max_threads.value_or(0),
                             *attributes->min_blocks) < registers / 8 * 8)
      return register_attribute(registers);
    return attributes ? std::optional(Remedy{.attributes = *attributes}) : std::nullopt;
  }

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

  bool offer(const Remedy& remedy) { return trials_->offer(remedy); }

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
    const bool is_capped = attributes && offer({.attributes = *attributes});
    // A number of blocks can ask for fewer registers than the budget needs, or for more blocks than
    // another GPU holds.
    const bool is_too_tight = !is_capped || (inquiry_->fixes.front().is_trade &&
                                             inquiry_->fixes.front().after.registers < registers);
    if (attributes && attributes->min_blocks && has_maxnreg() && is_too_tight &&
        offer(register_attribute(registers)))
      return;
    if (is_capped) return;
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
    if (remedies.empty() || !trials_->can_apply(remedies.front())) return;
    // Quick trials on the PTX find the least change, and only that one is compiled from source.
    const Referee& referee = builds_.front().referee;
    const auto least = std::ranges::partition_point(
        remedies.begin(), remedies.end() - 1, [&](const Remedy& remedy) {
          const auto result = trials_->try_each({remedy}, TrialLevel::ptx).front().kernel;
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

  FixTrials* trials_;
  LineFinder* finder_;
  std::span<const KernelBuild> builds_;
  const Module* module_;
  const Kernel* kernel_;
  const Violation* violation_;
  const ArchLimits* limits_;
  Inquiry* inquiry_;
  LaunchAttributes attributes_;
};

}  // namespace

void try_bounds_and_flags(FixTrials& trials) { FixFinder(trials).find(); }

std::optional<Remedy> register_cap_for(FixTrials& trials) { return FixFinder(trials).cap(); }

}  // namespace cuda_budget
