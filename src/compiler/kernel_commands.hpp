// The probes that build a kernel again, in order to find its source lines or to try a fix on it.
// Each is cached, and each writes its result to the file `kernel_probe_output`.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "compiler/device_linker.hpp"
#include "compiler/invocation.hpp"
#include "compiler/probe.hpp"
#include "compiler/toolchain.hpp"
#include "model/image.hpp"

namespace cuda_budget {

constexpr const char* kernel_probe_output = "probe.out";

/// Returns the command with one more flag, which may be several words. A cap on registers replaces
/// any that it has.
Invocation with_flag(const Invocation& command, const std::string& flag);

Probe disassembly_probe(const Path& nvdisasm, std::string cubin, Index symbol);

/// Takes PTX or preprocessed text through one pass, with the flags of `command`. It returns nothing
/// if the toolchain cannot say how.
std::optional<Probe> text_probe(ProbeRunner& probes, const Invocation& command,
                                const TextPass& pass, std::string text);

/// Compiles a file for an LTO link as the build did, but with source lines.
Probe lines_object_probe(const Compile& compile);

/// Compiles a file for an LTO link, which the build did not.
Probe lto_object_probe(const Compile& compile, const Arch& arch);

/// The first two have source lines. A trial is a cubin that is linked just as the build would.
enum class LinkProduct : std::uint8_t { cubin, ptx, trial };

/// Runs a device link for one architecture. Only an LTO link can give PTX.
Probe link_probe(const Invocation& link, const Arch& arch, LinkFiles files, LinkProduct product);

}  // namespace cuda_budget
