// Which kernels can launch on a GPU, by the rules with which the runtime chooses code.
//
// A whole program needs machine code that is compatible with the GPU, or PTX or Tile IR that the
// driver can compile for it. For linked code, the runtime takes the linked image that is
// compatible, and then only the kernels in that image exist. If no image is, it links the inputs
// itself at start-up, and takes each one that has compatible machine code or PTX. It never uses LTO
// IR.
//
// scripts/check-gpu holds these rules against a real GPU.
#pragma once

#include <optional>
#include <vector>

#include "model/module.hpp"

namespace cuda_budget {

/// NVIDIA promises no compatibility of machine code to or from the GPUs of its Jetson boards.
bool is_tegra(const Arch& gpu);

/// Whether the runtime can load this code on the GPU. The GPU's suffix is ignored.
bool loads_on(const CodeFor& code, const Arch& gpu, const Toolkit& toolkit = {});

/// One kernel that cannot launch. It borrows from the modules.
struct Stranded {
  const Origin* origin;
  const std::vector<CodeFor>* carries;
  const Kernel* kernel = nullptr;  ///< This is null for a kernel that is in no module.
  std::string_view name = {};      ///< This is empty for the hidden kernels of LTO IR.
};

/// Returns the kernels that cannot launch on the GPU, each once. It returns nothing if the modules
/// do not say what code they carry, as those of a report from an earlier release do not.
std::optional<std::vector<Stranded>> stranded_on(const std::vector<Module>& modules,
                                                 const Arch& gpu);

/// Whether some kernel that launches on the GPU must first be compiled from PTX by the driver.
bool needs_compiling_on(const std::vector<Module>& modules, const Arch& gpu);

/// Returns the kernels whose machine code for the GPU only traps.
std::vector<std::pair<const Module*, const Kernel*>> trapping_on(const std::vector<Module>& modules,
                                                                 const Arch& gpu);

}  // namespace cuda_budget
