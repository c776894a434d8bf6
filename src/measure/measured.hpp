// The result of the first stage: what the binaries show, before any rule is applied.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <memory>
#include "binary/device_object.hpp"
#include "compiler/invocation.hpp"
#include "model/report.hpp"
#include "model/toolchain_log.hpp"
#include "project/build.hpp"

namespace cuda_budget {

struct SizeLedger;

/// What the build knows of the measured code. Later stages need it to probe and to advise.
struct Provenance {
  std::map<UnitKey, Compile> compiles;
  /// The objects and libraries that hold the target's code, whether for the device or the host.
  std::vector<Path> files;
  std::vector<ObjectName> unused_members;  ///< Archive members that nothing refers to.
  /// The project's objects that hold device code and have no current record.
  std::set<Path> unrecorded_objects;
  /// The objects and archives that host links took, and the project's shared libraries that were
  /// measured.
  std::set<Path> linked_inputs;
  std::set<Path> shared_libraries;
  /// Whether some file was made by a link whose command is not known.
  bool lacks_a_link = false;

  void merge(Provenance other);
};

/// A command that the toolchain has refused.
struct Failure {
  Invocation command;
  ToolchainLog log;
  std::shared_ptr<const Build> build;
};

struct Measured {
  std::string target;
  std::optional<std::string> config;
  Roots roots;
  Toolkit toolkit;
  bool complete = true;  ///< This is false if the build stopped before everything was made.
  std::vector<Module> modules;
  /// What ptxas or nvlink refused or warned of, with the toolchain's own limits.
  std::vector<Violation> refusals;
  std::vector<Failure> failures;
  std::vector<Gap> gaps;
  std::vector<Note> warnings;
  Provenance provenance;
  std::optional<LaunchCount> launches;
  /// The command of each module that a device link made, where it is known.
  std::map<ModuleKey, Invocation> device_links;

  std::optional<DeviceSize> size;
  std::string size_problem;                  ///< Why there is no size.
  std::shared_ptr<const SizeLedger> ledger;  ///< Savings are worked out from this.

  /// These two are set for the figures of a saved report. Its advice and history cannot be worked
  /// out again, so they stand.
  bool saved = false;
  std::optional<Diff> saved_history;
};

/// Returns the same figures under the name of another target that the code feeds.
Measured for_target(Measured measured, const std::string& target);

/// Takes the figures out of a saved report, so that they can be judged by other rules.
Measured figures_of_saved(Report saved);

}  // namespace cuda_budget
