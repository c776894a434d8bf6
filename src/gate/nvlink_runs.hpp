// For Clang, CMake runs nvlink once for each architecture, from a rule that serves a whole
// directory. So the launcher has to find each run's target, and to make one failure of several
// runs.
#pragma once

#include <optional>
#include <string>

#include "gate/after_command.hpp"
#include "gate/paths.hpp"
#include "project/build.hpp"

namespace cuda_budget {

/// Returns the target that the command belongs to. It is empty for a target that has no part in any
/// budget.
std::string target_of(const Wiring& wiring, const Invocation& command);

/// Returns the link for all architectures that a run of nvlink is part of. Any other command is
/// returned as it is.
Invocation whole_link_of(const Build& build, const Invocation& command);

/// The runs of one link may fail side by side. While this lives, the others wait.
class FailureTurn {
 public:
  FailureTurn(const StatePaths& state, const std::string& target, const Outcome& outcome);

  /// Whether another run, while this one was under way, has explained a failure of the same kind.
  [[nodiscard]] bool is_explained() const;
  void set_explained() const;

 private:
  const Outcome* outcome_;
  Path file_;
  std::optional<FileLock> lock_;
};

}  // namespace cuda_budget
