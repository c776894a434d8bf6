// Tells from a cubin's `.debug_frame` whether its code may use alloca(), which needs a frame
// pointer. Code for sm_70 and later has that section, with or without `-G`.
#pragma once

#include <string_view>

#include "model/image.hpp"

namespace cuda_budget {

/// If this is false, the image uses no alloca(). If it is true, only the PTX can tell.
bool may_have_frame_pointer(std::string_view debug_frame, const Image& image);

}  // namespace cuda_budget
