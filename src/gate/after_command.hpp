// What the launcher does once the real command has ended.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "compiler/invocation.hpp"
#include "gate/paths.hpp"
#include "gate/plan.hpp"
#include "model/toolchain_log.hpp"
#include "os/process.hpp"
#include "project/build_folder.hpp"

namespace cuda_budget {

/// What the CMake package passes to the launcher. All is empty when the launcher is used alone.
struct Wiring {
  std::optional<StatePaths> state;
  Path source_root;
  std::string nvcc;
  std::string target;  ///< The target whose command this is. It is empty for Clang's nvlink.
  /// The name of the budget that this command may complete. It is set, if only to nothing, for
  /// every command that links, and for the compiles of an object library that has a budget.
  std::optional<std::string> plan;

  /// The host compilers are looked up only where their commands matter.
  [[nodiscard]] Compilers compilers() const {
    return {nvcc, state && plan ? compilers_of(state->build()).host : Words{}};
  }
  [[nodiscard]] Roots roots() const { return {source_root, state ? state->build() : Path()}; }
};

struct Outcome {
  Invocation command;
  ToolchainLog log;
  Exit exit;
  std::chrono::system_clock::time_point started;
};

/// Writes the records of a compile, or of a command that compiles and links.
void after_compile(const Wiring& wiring, const Outcome& outcome);
/// Records the link, and checks the target if it has a budget. Returns false if the build must
/// stop.
bool after_link(const Wiring& wiring, const Outcome& outcome);
/// Returns the plans that the wiring names, one for each configuration, with the command's own
/// first. It throws if they are gone.
std::vector<Plan> wired_plans(const Wiring& wiring, const Invocation& command);

/// Explains the failure, if there is evidence of its cause. Either way, the reports of the targets
/// that the command feeds stop claiming to be current.
void after_failure(const Wiring& wiring, const Outcome& outcome);

}  // namespace cuda_budget
