#pragma once

#include <string_view>

#include "binary/host/elf_file.hpp"
#include "model/image.hpp"

namespace cuda_budget {

/// Reads a whole-program, relocatable or linked cubin.
Image read_cubin(std::string_view bytes, bool digests_code = false);
/// Reads only its architecture, its toolkit and how it was made.
Image read_cubin_header(const ElfFile& elf);

}  // namespace cuda_budget
