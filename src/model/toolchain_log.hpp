// What ptxas and nvlink said during one command.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/violation.hpp"

namespace cuda_budget {

struct LoggedFunction {
  std::string mangled;
  /// The kernel that ptxas was compiling. In a whole program, each has its own copy of a callee.
  std::string under;
  /// These three are unknown if the line that gives them could not be read.
  std::optional<Size> frame;
  std::optional<Size> spill_stores;
  std::optional<Size> spill_loads;
  /// For kernels. They are read only when ptxas failed and left no cubin, so they are not stored.
  std::optional<Size> registers;
  Size shared = 0;

  [[nodiscard]] std::optional<Spills> spills() const {
    return spill_stores && spill_loads ? std::optional(Spills{*spill_stores, *spill_loads})
                                       : std::nullopt;
  }
};

struct PtxasRun {
  std::optional<Arch> arch;  ///< ptxas names it only when the file has a kernel
  std::vector<LoggedFunction> functions;
  PerfWarnings perf_warnings;  ///< The records of earlier releases do not have them.
};

/// An error or warning about a resource.
struct ToolchainMessage {
  Resource resource = Resource::cmem;
  Severity severity = Severity::error;
  std::optional<Arch> arch;
  std::optional<std::string> kernel;  ///< mangled
  std::optional<std::string> callee;  ///< that needs more registers than the kernel may have
  std::optional<Size> used;
  std::optional<Size> limit;
  std::optional<Location> at;
};

struct ToolchainLog {
  std::vector<PtxasRun> runs = {};
  std::vector<ToolchainMessage> messages = {};
  std::vector<std::string> errors =
      {};                     ///< The first lines that read like errors. They are not stored.
  bool in_any_order = false;  ///< nvcc ran with `--threads`, so the order of the runs says nothing.
  bool out_of_reach = false;  ///< The host linker could not fit an address into a relocation.
  bool crashed = false;       ///< with a floating point exception
};

/// Null if the log holds none.
const ToolchainMessage* first_error(const ToolchainLog& log);
/// What stopped the command, each resource once.
std::vector<Resource> failed_resources(const ToolchainLog& log);
/// The messages that name `arch`, and `with_unnamed` those that name no architecture.
std::vector<ToolchainMessage> messages_on(const std::vector<ToolchainMessage>& messages,
                                          const Arch& arch, bool with_unnamed = true);

}  // namespace cuda_budget
