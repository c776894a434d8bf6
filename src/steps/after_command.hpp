// What the launcher does once the real command has ended.
#pragma once

#include <optional>
#include <string>

#include "compiler/invocation.hpp"
#include "model/toolchain_log.hpp"
#include "os/process.hpp"
#include "state/paths.hpp"

namespace cuda_budget {

/// What the CMake package passes to the launcher. All is empty when the launcher is used alone.
struct Wiring {
  std::optional<StatePaths> state;
  Path source_root;
  std::string nvcc;
  std::string target;  ///< The target whose command this is.
  std::string plan;    ///< For the link of a target that has a budget, the name of that budget.

  [[nodiscard]] Roots roots() const { return {source_root, state ? state->build() : Path()}; }
};

struct Outcome {
  Invocation command;
  ToolchainLog log;
  Exit exit;
};

/// Writes the records of a compile, or of a command that compiles and links.
void after_compile(const Wiring& wiring, const Outcome& outcome);
/// Records the link, and checks the target if it has a budget. Returns false if the build must
/// stop.
bool after_link(const Wiring& wiring, const Outcome& outcome);
/// Explains the failure if it was over a resource. Either way, the reports of the targets that the
/// command feeds stop claiming to be current.
void after_failure(const Wiring& wiring, const Outcome& outcome);

}  // namespace cuda_budget
