#pragma once

#include <string_view>

#include "model/image.hpp"

namespace cuda_budget {

/// Reads a whole-program, relocatable or linked cubin.
Image read_cubin(std::string_view bytes);

}  // namespace cuda_budget
