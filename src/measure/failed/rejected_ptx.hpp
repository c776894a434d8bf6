// ptxas writes no cubin when it refuses code, so the PTX that it was given stands in for one.
#pragma once

#include <vector>

#include "compiler/invocation.hpp"
#include "model/toolchain_log.hpp"

namespace cuda_budget {

/// Returns the architecture that the error names, or else all that the command builds.
std::vector<Arch> archs_that_may_have_failed(const Invocation& command,
                                             const ToolchainMessage& error);
/// Whether this PTX holds what the error is about.
bool shows_error(const Image& ptx, const ToolchainMessage& error);
/// Gives the PTX the figures that ptxas printed.
void add_logged_figures(Image& ptx, const Invocation& command, const ToolchainLog& log);

}  // namespace cuda_budget
