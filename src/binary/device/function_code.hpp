// One function's machine code in a cubin, and what the cubin records about its instructions.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "binary/host/elf_file.hpp"
#include "model/code/machine_code.hpp"

namespace cuda_budget {

struct FunctionCode {
  std::string mangled;
  Index symbol = 0;        ///< `nvdisasm -fun` takes this number.
  Index section = 0;       ///< The number of its code section.
  std::string_view bytes;  ///< The whole section, with the callees that it embeds.
};

/// Finds a function that has a code section of its own. The name of a static function holds a hash
/// that can differ between compiles, so a function whose readable name matches is also taken.
std::optional<FunctionCode> find_function(const ElfFile& cubin, std::string_view mangled);

/// The addresses of the instructions that store or reload spilled registers, in order. ptxas marks
/// them from CUDA 12.9 on.
std::vector<Size> spill_addresses(const ElfFile& cubin, const FunctionCode& function);

/// nvdisasm refuses to follow the registers of a function that has all 255. Returns a copy of the
/// cubin that declares 254 for each such function. Its code stays as it is.
std::string fit_for_nvdisasm(std::string_view bytes);

/// The function's source lines in address order. They are empty if the code was compiled with
/// neither `-lineinfo` nor `-G`. File names are as the compiler saw them.
std::vector<LineEntry> read_line_table(const ElfFile& cubin, const FunctionCode& function);

}  // namespace cuda_budget
