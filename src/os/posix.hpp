// What the POSIX sources of this folder share. Nothing outside os/ includes it.
#pragma once

#include <string_view>

namespace cuda_budget {

/// Writes all of `text`. If the descriptor refuses, it returns false and leaves the cause in errno.
bool write_all(int descriptor, std::string_view text);
/// Writes what the user asked for, and throws if that fails. A reader that has left is no error.
void write_result(int descriptor, std::string_view text);

}  // namespace cuda_budget
