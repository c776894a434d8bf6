// Tells from machine code whether a function calls alloca(). Nothing else in a cubin records that.
#pragma once

#include <string_view>

#include "model/arch.hpp"

namespace cuda_budget {

/// Whether the code lowers the stack pointer by an amount that is known only at run time.
bool takes_stack_at_run_time(std::string_view code, const Arch& arch);

}  // namespace cuda_budget
