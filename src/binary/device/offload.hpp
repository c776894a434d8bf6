// The container in which Clang's new offload driver stores device code, for CUDA and for OpenMP.
#pragma once

#include <string_view>
#include <vector>

#include "binary/device/fatbin.hpp"

namespace cuda_budget {

bool is_offload_binary(std::string_view bytes);

/// Cuts a `.llvm.offloading` section into units, each of which holds one file's or one link's code
/// for several GPUs. Code for other devices than NVIDIA's is left out.
std::vector<std::string_view> split_offload_units(std::string_view section);

/// Returns the images of such a unit, as the entries that a fatbin would have for them. LLVM
/// bitcode counts as LTO IR.
std::vector<FatbinEntry> read_offload_unit(std::string_view unit);

}  // namespace cuda_budget
