// The probes that build a kernel again, in order to find its source lines or for an experiment.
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

Probe disassembly_probe(const Path& nvdisasm, std::string cubin, Index symbol);

/// Takes PTX or preprocessed text through one pass, with the flags of `command`. It returns nothing
/// if the toolchain cannot say how.
std::optional<Probe> text_probe(ProbeRunner& probes, const Invocation& command,
                                const TextPass& pass, std::string text);

/// Preprocesses a file as for `arch`. The compile must be a CUDA compiler's.
Probe preprocessing_probe(const Compile& compile, const Arch& arch);

/// Compiles a file to an object, with the phase and the architectures that `options` choose.
Probe object_probe(std::string purpose, const Compile& compile, Words options);

/// The first two have source lines. A trial is a cubin that is linked just as the build would.
/// An object holds the code for all of nvcc's architectures.
enum class LinkProduct : std::uint8_t { cubin, ptx, trial, object };

/// Runs a device link for one architecture. Only an LTO link can give PTX.
Probe link_probe(const Invocation& link, const Arch& arch, LinkFiles files, LinkProduct product);

}  // namespace cuda_budget
