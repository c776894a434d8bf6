#pragma once

#include "binary/host/elf_file.hpp"
#include "model/image.hpp"

namespace cuda_budget {

/// Sets `declared_at` from the debug information of a cubin compiled with `-G`.
void add_declarations(const ElfFile& cubin, Image& image);

}  // namespace cuda_budget
