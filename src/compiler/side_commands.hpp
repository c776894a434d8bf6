// The commands that probes run, and how their results are read. Each gives nothing if the compiler
// refuses, or if the command that it starts from is no CUDA compiler's. That command must not be
// barred, except for probe_ptx() and probe_sizes().
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/invocation.hpp"
#include "compiler/log_reader.hpp"
#include "compiler/probe.hpp"
#include "model/toolchain_log.hpp"
#include "source/declarations.hpp"

namespace cuda_budget {

/// Returns the PTX of `source` for `arch`, or for the compiler's default. It exists even where
/// ptxas fails.
std::optional<std::string> probe_ptx(ProbeRunner& probes, const Invocation& compile,
                                     const Path& source, std::optional<Arch> arch);

/// Returns the PTX that an LTO link hands to ptxas. This takes about as long as the link did, so
/// the user is first told `notice`.
std::optional<std::string> probe_linked_ptx(ProbeRunner& probes, const Invocation& link,
                                            const Arch& arch, const std::string& notice);

/// Reads the result of a probe that preprocesses. The locations are absolute.
std::vector<Declaration> declarations_from(const ProbeResult& result);

/// Returns the nvcc command that a wrapper such as Kokkos's runs for a compile, by asking it.
std::optional<Compile> compile_behind_wrapper(ProbeRunner& probes, const Compile& compile);

/// Returns the sizes of C++ types as `source` knows them, or none unless all are found.
std::vector<Size> probe_sizes(ProbeRunner& probes, const Invocation& compile, const Path& source,
                              const Words& types);

/// A compile or link that was run again.
struct Rerun {
  Command command;
  Exit exit;
  ToolchainLog log;
  std::string output;  ///< What it printed, less the lines of `ptxas -v`.
  std::vector<Path> linked =
      {};  ///< What a device link wrote: one object, or one cubin for each GPU.
};
/// Compiles `source` as the command would, but to `object`.
Rerun compile_to(ProbeRunner& probes, const Invocation& compile, const Path& source,
                 const Path& object, const std::string& notice = {});
struct WrappedRerun {
  Exit exit;
  ToolchainLog log;
  Words ptx;  ///< The texts that ptxas was given.
};

/// Compiles the one source of a command that reaches nvcc through a wrapper, to a scratch folder.
WrappedRerun compile_through_wrapper(ProbeRunner& probes, const Invocation& compile,
                                     const std::string& notice);

/// Runs the command's device link in a scratch folder.
Rerun device_link_again(ProbeRunner& probes, const Invocation& link,
                        const std::string& notice = {});

/// Runs a compile as it stands, and has ptxas print its figures.
Rerun run_for_figures(ProbeRunner& probes, const Invocation& compile);

/// Repeats a host link in a scratch folder, with `more` objects before its own.
Probe host_link_probe(const Invocation& link, const std::vector<Path>& more = {});
/// Repeats a host link, or a host compiler's compile.
Rerun host_command_again(ProbeRunner& probes, const Invocation& command, const std::string& notice);

/// Returns a command that device-links `files` for `archs`, with the nvcc that the user has.
Invocation device_link_of_files(const std::vector<Path>& files, const std::vector<Arch>& archs,
                                bool lto);

/// Returns the options that make the command's ptxas print its figures.
Words figure_options(const Invocation& command);

/// Returns what the reader has gathered, with what only the command tells of it.
ToolchainLog log_of(const LogReader& reader, const Invocation& command);

}  // namespace cuda_budget
