// What stands between a target and a pass: violations, and input that could not be measured.
#pragma once

#include <optional>
#include <string>

#include "model/module.hpp"

namespace cuda_budget {

enum class Severity : std::uint8_t { warning, error };
/// Who set the limit.
enum class Authority : std::uint8_t { budget, toolchain, baseline };
/// `added` is for a kernel or module that a baseline with `NO_NEW` does not know.
enum class Breach : std::uint8_t { over, near, unbounded, not_measured, may_be_low, added };

/// Names one figure: the resource, the module, and the kernel's mangled name.
using FigureKey = std::tuple<Resource, std::optional<ModuleKey>, std::optional<std::string>>;

enum class CulpritKind : std::uint8_t { commit, uncommitted, flag, toolkit };

/// A change that made a figure worse. Hunks that act together are a culprit each, and have the same
/// step.
struct Culprit {
  CulpritKind kind = CulpritKind::commit;
  std::uint64_t step = 1;  ///< The steps of a violation count from 1, oldest first.
  std::optional<std::string> commit = std::nullopt;
  std::string subject = {};  ///< The first line of the commit's message.
  /// The first changed line, where it stands today. It is not set if no hunk was singled out.
  std::optional<Location> at = std::nullopt;
  /// The lines of a hunk, or the flags or toolkits before and after.
  std::string removed = {};
  std::string added = {};
  /// The figure before and after the whole step. It has no value if it is unbounded, if the kernel
  /// did not exist, or if a link gave up without a total.
  std::optional<double> before = std::nullopt;
  std::optional<double> after = std::nullopt;
  std::optional<double> alone = std::nullopt;  ///< What the hunks give, if that is not `after`.
  bool adds_kernel = false;
};

/// A figure past a rule, a baseline or the toolchain's limit.
struct Violation {
  Resource resource = Resource::cmem;
  Severity severity = Severity::error;
  Authority authority = Authority::budget;
  Breach breach = Breach::over;
  std::optional<ModuleKey> module;
  std::optional<Arch> arch;
  std::optional<std::string> kernel;
  std::optional<std::string> mangled;
  std::optional<double> used;
  std::optional<double> limit;  ///< This is the budget, or the toolchain's limit if none is set.
  std::optional<Size> hardware_limit;
  std::optional<Size> toolchain_limit;
  std::optional<double> baseline;
  /// The figure in the baseline or the last passing build, if that is known to be another.
  std::optional<double> before;
  Size dynamic_shared = 0;
  std::vector<Arch> summed_archs;     ///< For `FATBIN` with `ARCHS`, those whose bytes were summed.
  std::optional<Location> rule;       ///< Where the budget was set.
  std::optional<std::string> reason;  ///< Why it was not measured, or what its baseline allows for.
  std::vector<StrandedKernels> stranded;  ///< For `RUNS_ON`: the kernels that cannot launch.
  /// What holds back the launch that the rule asked about. Reports have it in the kernel.
  std::optional<Limiter> limited_by;
  /// The largest come first. They add up to the figure, or for a launch to what limits it.
  std::vector<WhereRow> where;
  std::vector<Fix> fixes;            ///< The best comes first.
  std::optional<Obstacle> obstacle;  ///< Why rows or fixes are missing.
  std::vector<Culprit> culprits;

  [[nodiscard]] FigureKey figure() const { return {resource, module, mangled}; }
};

enum class GapKind : std::uint8_t {
  unreadable,      ///< An input may hold device code, and could not be read.
  driver_code,     ///< An input is IR that only the driver turns into machine code.
  unknown_code,    ///< A fatbin was read, but has code of an unknown kind for some architecture.
  dropped,         ///< A device link took none of its inputs' kernels.
  not_linked,      ///< A program registers kernels that no device link has brought into it.
  not_built,       ///< An object of the target does not exist.
  no_device_code,  ///< Every input was read, and none holds device code.
};

/// Input that could not be measured. It fails every limit.
struct Gap {
  GapKind kind = GapKind::unreadable;
  std::string what;
  std::string reason;
};

/// The source line that a message stands at.
struct Quote {
  std::string text;
  Size column = 1;  ///< It counts bytes from 1, as Clang's does.
  Size length = 0;  ///< The bytes of the name that starts there. It is 0 if no name was found.
};

/// The HTML summary shows fixes and causes in places of their own.
enum class Topic : std::uint8_t { other, fix, cause };

/// A sentence for the user, and the place that it is about.
struct Note {
  std::optional<Location> at;
  std::string text;
  std::optional<Quote> quote = std::nullopt;
  Topic topic = Topic::other;
};

/// What one part of the judge has to say against a target.
struct Objections {
  std::vector<Violation> violations;
  std::vector<Note> warnings;
};

}  // namespace cuda_budget
