// Attributes a function's instructions, and the literals that they read, to source lines.
#pragma once

#include "lines/register_rows.hpp"

namespace cuda_budget {

/// Gives each instruction's bytes to its line.
void add_code_rows(const Liveness& liveness, const FunctionContext& context, RowTally& tally);

/// Gives each literal of constant bank 2 to the first line that reads it.
void add_literal_rows(const Liveness& liveness, const FunctionContext& context, RowTally& tally);

}  // namespace cuda_budget
