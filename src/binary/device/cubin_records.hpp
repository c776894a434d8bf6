#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "model/image.hpp"

namespace cuda_budget {

/// Reads `.nv.info`. `function_of` maps a symbol index to its function, or to null.
void read_module_records(std::string_view section,
                         const std::function<Function*(std::uint32_t)>& function_of);
/// Reads `.nv.info.<function>`.
void read_function_records(std::string_view section, Function& function,
                           std::vector<std::uint32_t>& spill_marks);

}  // namespace cuda_budget
