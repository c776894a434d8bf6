// Reads the stack frames, calls and constant reads of functions from their PTX.
#pragma once

#include <string_view>
#include <vector>

#include "binary/device/ptx_outline.hpp"
#include "model/code/ptx_body.hpp"

namespace cuda_budget {

/// The body of `function`, followed by those of the functions in the same PTX that it can reach by
/// direct calls.
std::vector<PtxBody> read_bodies(const PtxOutline& outline, const PtxDefinition& function);

}  // namespace cuda_budget
