// Where a CUDA toolkit keeps things, and which files a link takes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/invocation.hpp"
#include "model/version.hpp"

namespace cuda_budget {

/// Returns the nvcc in `CUDACXX`, on the `PATH` or under `CUDA_PATH`. It need not exist.
std::string default_nvcc();

/// Looks for one of the toolkit's programs in the toolkit of `command`, which may be null, then on
/// the `PATH`, then beside the default nvcc.
std::optional<Path> find_toolkit_program(const std::string& name, const Invocation* command);

/// Returns every program of this name that is on the `PATH` or beside the default nvcc.
std::vector<Path> all_toolkit_programs(const std::string& name);

/// Whether the folder holds the toolkit's headers, or those that Clang puts in front of them.
bool holds_cuda_headers(const Path& folder);

/// Returns the version in the headers of the toolkit that the command runs, if they are found.
Toolkit toolkit_version(const Invocation& invocation);

/// Whether the archive is one of NVIDIA's: it lies in a toolkit, or is installed with the header of
/// the NVIDIA library whose name it has. A name alone shows nothing.
bool is_toolkit_library(const Path& archive);

/// Whether the archive is the device runtime, which device code needs in order to launch kernels.
bool is_device_runtime(const Path& archive);

bool is_shared_library(const Path& file);

/// Returns the existing objects, archives and shared libraries of a link, in order and each once.
/// A device link ends with the device runtime, which nvcc adds.
std::vector<Path> link_inputs(const Invocation& invocation);

}  // namespace cuda_budget
