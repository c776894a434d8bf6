#pragma once

#include <string_view>

#include "model/image.hpp"

namespace cuda_budget {

bool is_ptx(std::string_view text);

/// Reads the declarations of a PTX module and who refers to what. Figures that only ptxas decides,
/// such as registers, stay unknown.
Image read_ptx(std::string_view text, bool relocatable);

}  // namespace cuda_budget
