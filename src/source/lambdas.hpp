// Finds the lambda that a kernel's argument holds, in the output of `nvcc -E`.
#pragma once

#include <optional>
#include <string_view>

#include "model/location.hpp"
#include "support/text.hpp"

namespace cuda_budget {

/// Whether a demangled type is a lambda's, or has one among its template arguments.
bool mentions_lambda(std::string_view type);

/// Finds the line of the first lambda that `type` mentions, such as
/// `step(float*)::{lambda(int)#2}`. It returns nothing if the source leaves a doubt which one that
/// is. The file is named as the source names it.
std::optional<Location> find_lambda(std::string_view preprocessed, std::string_view type);

}  // namespace cuda_budget
