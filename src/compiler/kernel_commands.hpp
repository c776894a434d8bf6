// The probes that build a kernel again, in order to find its source lines or to try a fix on it.
// Each is cached, and each writes its result to the file `kernel_probe_output`.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "compiler/invocation.hpp"
#include "compiler/probe.hpp"
#include "model/image.hpp"

namespace cuda_budget {

constexpr const char* kernel_probe_output = "probe.out";

/// Returns the flag by which the command compiles device code for a debugger, if it has one.
std::optional<std::string> debug_flag(const Invocation& command);

/// Returns the command with one more flag. A cap on registers replaces any that it has.
Invocation with_flag(const Invocation& command, const std::string& flag);

/// Looks beside the compiler that `command` runs, then on the `PATH`, then beside the default nvcc.
std::optional<Path> find_nvdisasm(const Invocation* command);

Probe disassembly_probe(const Path& nvdisasm, std::string cubin, Index symbol);

/// Compiles the output of `nvcc -E` to PTX that has source lines.
Probe lines_ptx_probe(const Invocation& compile, const Arch& arch, std::string preprocessed);

struct CubinRequest {
  std::string text;  ///< PTX, or the output of `nvcc -E`.
  bool is_ptx = true;
  bool with_lines = false;
  /// ptxas compiles only this kernel, which takes far less time than the whole file.
  std::optional<std::string> only_kernel = std::nullopt;
};

/// Makes a cubin with the flags of `command`, and prints ptxas's figures.
Probe cubin_probe(const Invocation& command, const Arch& arch, CubinRequest request);

/// Compiles a file for an LTO link as the build did, but with source lines.
Probe lines_object_probe(const Compile& compile);

/// Compiles a file for an LTO link, which the build did not.
Probe lto_object_probe(const Compile& compile, const Arch& arch);

/// The inputs of a device link, some of which the probe brings with it.
struct LinkFiles {
  std::vector<Path> paths;  ///< In link order. A relative path is the name of one of `brought`.
  std::map<std::string, std::string> brought;
};

/// The first two have source lines. A trial is a cubin that is linked just as the build would.
enum class LinkProduct : std::uint8_t { cubin, ptx, trial };

/// Runs a device link for one architecture. Only an LTO link can give PTX.
Probe link_probe(const Invocation& link, const Arch& arch, LinkFiles files, LinkProduct product);

}  // namespace cuda_budget
