// Reads what nvdisasm prints. Text goes in and values come out, with no I/O.
#pragma once

#include <string_view>
#include <vector>

#include "model/code/machine_code.hpp"

namespace cuda_budget {

/// The options that make nvdisasm print what `read_disassembly` reads, for one function.
Words disassembly_options(Index symbol);

/// Reads the first code section of a listing. It has no instructions if the text holds none.
MachineCode read_disassembly(std::string_view listing);

/// Whether nvdisasm gave up because the cubin has the format of another toolkit.
bool is_of_other_toolkit(std::string_view listing);

/// Gives the instructions their source lines and spill marks. Both lists are in address order.
void annotate(MachineCode& code, const std::vector<LineEntry>& lines,
              const std::vector<Size>& spill_addresses);

}  // namespace cuda_budget
