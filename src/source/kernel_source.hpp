// Finds a kernel's declarations in source text, and edits them so that a fix can be compiled.
// Each function takes the kernel's readable name, and uses only its last part.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/ptx_body.hpp"

namespace cuda_budget {

/// The attribute as a user writes it: `__launch_bounds__(128, 8)`, `__maxnreg__(64)`, or nothing.
std::string attribute_text(const LaunchAttributes& attributes);

/// Gives every declaration of the kernel `attributes` in place of its launch bound or register cap.
/// It returns nothing if the output of `nvcc -E` declares no such kernel. No line number changes.
std::optional<std::string> with_kernel_attributes(std::string_view preprocessed,
                                                  std::string_view kernel,
                                                  const LaunchAttributes& attributes);

/// Makes an argument `const __grid_constant__` in the same way. The first argument is 1.
std::optional<std::string> with_grid_constant(std::string_view preprocessed,
                                              std::string_view kernel, Size argument);

/// The line that defines the kernel in a source file as it was written. It returns nothing if the
/// file defines no kernel of that name, or several. It costs no run of the preprocessor.
std::optional<Size> kernel_line(std::string_view source, std::string_view kernel);

}  // namespace cuda_budget
