// Compiles changes to one kernel, and makes fixes of those that meet its budget everywhere.
#pragma once

#include <span>
#include <vector>

#include "edits/candidate.hpp"
#include "probe/fixes/reach.hpp"
#include "probe/line_finder.hpp"
#include "probe/referee.hpp"

namespace cuda_budget {

/// A kernel on one architecture. The inquiry is null where the kernel is within its budget.
struct KernelBuild {
  Referee referee;
  Inquiry* inquiry = nullptr;
};

/// A change that may bring a kernel within its budget. One that does when it is tried is a `Fix`.
struct Remedy {
  FixKind kind = FixKind::attribute;
  LaunchAttributes attributes = {};
  Size argument = 0;  ///< The argument that becomes `__grid_constant__`. The first is 1.
  std::string flag = {};
  /// The file that takes the flag, if that is not the kernel's.
  std::optional<UnitKey> unit = std::nullopt;
  CodeChanges changes = {};  ///< These are made as well, whatever the kind.
};

/// Where an attribute is changed. The front end also sees an attribute, so a change to the source
/// is exact. A change to the PTX is much quicker, and gives nearly the same.
enum class TrialLevel : std::uint8_t { source, ptx };

struct Trial {
  Status status;
  std::optional<Kernel> kernel = std::nullopt;
  TrialLevel level = TrialLevel::source;
};

/// The kernels of one cause.
struct FixSubject {
  /// One source serves every architecture, so a change is a fix only if it holds for all of these.
  /// The first is the worst, and its inquiry must hold everything but `fixes` and `in_vain`.
  std::vector<KernelBuild> builds;
  /// Other failing kernels, such as the instances of a template. Each gets the fixes that mend it
  /// too.
  std::vector<KernelBuild> likewise;
  /// The files that an edit compiles again: the kernel's, and that of a callee which sets its
  /// figure.
  std::vector<UnitKey> units;
};

class FixTrials {
 public:
  /// `may_judge_others` says whether there is time to build more than the kernel.
  FixTrials(LineFinder& finder, Reach& reach, FixSubject subject,
            std::function<bool()> may_judge_others);

  [[nodiscard]] LineFinder& finder() const { return *finder_; }
  [[nodiscard]] const std::vector<KernelBuild>& builds() const { return subject_.builds; }
  [[nodiscard]] const Referee& referee() const { return builds().front().referee; }
  [[nodiscard]] Inquiry& inquiry() const { return *builds().front().inquiry; }
  [[nodiscard]] bool can_apply(const Remedy& remedy) const;
  /// Whether a variant of the worst build spills more, takes more stack, or has less occupancy.
  [[nodiscard]] bool is_trade(const Kernel& variant) const;

  /// Tries each remedy on the worst architecture, side by side.
  std::vector<Trial> try_each(const std::vector<Remedy>& remedies,
                              TrialLevel level = TrialLevel::source);

  /// Tries the change on each architecture, and returns whether it meets the budget on all. If so,
  /// it goes among the fixes, which stay in the order of their worth.
  bool offer(const Remedy& remedy);

 private:
  using Builds = std::span<const KernelBuild>;
  using Attempt = std::pair<const Remedy*, const KernelBuild*>;

  [[nodiscard]] const Kernel& kernel() const { return *referee().subject().kernel; }
  [[nodiscard]] std::vector<UnitKey> units_of(const Remedy& remedy) const;
  LinedFunction& code_of(const Case& subject);
  std::optional<Variant> variant_for(const Remedy& remedy, const Case& subject, TrialLevel level);
  std::vector<Trial> run(const std::vector<Attempt>& attempts, TrialLevel level);
  std::vector<Trial> run(const Remedy& remedy, Builds builds);
  Trial trial_from(const ExperimentResult& result, const Case& subject, TrialLevel level);
  [[nodiscard]] Fix describe_fix(const Remedy& remedy, const std::optional<Variant>& variant) const;
  void note_in_vain(const Remedy& remedy, Ending ending, const Arch& arch) const;
  void hand_out(const Fix& fix, const std::vector<Trial>& trials,
                const std::map<ModuleKey, Module>& modules) const;

  LineFinder* finder_;
  Reach* reach_;
  FixSubject subject_;
  std::function<bool()> may_judge_others_;
};

/// Notes in the fix if a source that the edits change is newer than the object that was made from
/// it.
void note_newer_file(Fix& fix, const std::vector<Edit>& edits, const Path& object);

}  // namespace cuda_budget
