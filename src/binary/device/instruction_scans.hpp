// What a few instructions show of a kernel, read from their bits. The encodings are those of sm_70
// and later, and the tests hold them against nvdisasm.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "model/arch.hpp"

namespace cuda_budget {

/// Returns the distinct counts that the code's `setmaxnreg` instructions ask for, in rising order.
std::vector<Size> register_counts_set_by(std::string_view code);

/// Returns the columns of the largest allocation of tensor memory, if all are constants.
std::optional<Size> tensor_columns_in(std::string_view code);

/// Whether the code runs straight from its start into a trap.
bool only_traps(std::string_view code, const Arch& arch);

}  // namespace cuda_budget
