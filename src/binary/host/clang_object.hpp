// What Clang leaves in a host object, beyond the sections that it shares with nvcc.
#pragma once

#include "binary/device_object.hpp"
#include "binary/host/elf_file.hpp"

namespace cuda_budget {

/// Returns the units of a `.llvm.offloading` section, or of a file that has nothing else.
std::vector<DeviceCode> code_of_offload_section(std::string_view section, bool is_linked);

/// Gives the fatbins in `object.code` their compiler and their sources, and adds the code of
/// `.llvm.offloading`. For a program it also finds the result of Clang's own device link, and the
/// kernels that no link brought. It changes nothing in a file that Clang had no part in.
void add_what_clang_left(const ElfFile& elf, DeviceObject& object);

}  // namespace cuda_budget
