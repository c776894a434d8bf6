// Triton keeps each variant of a kernel in a folder of its own, as `NAME.cubin` with `NAME.json`.
// The variants share their name, and the shared memory of a launch stands only in the JSON.
#pragma once

#include <optional>
#include <string>

#include "measure/collector.hpp"
#include "stored/foreign_files.hpp"

namespace cuda_budget {

/// Gives `matmul<128x64, 64x32, f16, warps=4, stages=3, #1a2b>`. It is made of the variant's tiles,
/// arguments and options, and so outlasts an edit to the kernel, which its folder's name does not.
/// `ir` is the text of `NAME.ttir`, and may be empty.
std::string name_of_variant(const std::string& kernel, const TritonMetadata& metadata,
                            std::string_view ir);

/// If the object is such a cubin, this gives its kernel its launch and its variant's name, which it
/// also returns.
std::optional<std::string> add_triton_launch(const DeviceObject& object, ModuleCollector& modules);

}  // namespace cuda_budget
