#pragma once

#include "binary/host/elf_file.hpp"
#include "model/image.hpp"

namespace cuda_budget {

/// Sets `declared_at` from the debug information of a cubin compiled with `-G`.
void add_declarations(const ElfFile& cubin, Image& image);

/// Final code that uses alloca() has one. Code for sm_70 and later tells, with or without `-G`.
bool may_have_frame_pointer(const ElfFile& cubin);

}  // namespace cuda_budget
