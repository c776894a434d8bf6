// Device code that a program keeps as plain data and hands to the driver itself, as cuFFT does.
#pragma once

#include <string_view>
#include <vector>

namespace cuda_budget {

/// Returns the fatbins and bare cubins in `data`, in order and without overlap. They may start at
/// any byte. Whatever only begins like one is passed over.
std::vector<std::string_view> find_embedded_code(std::string_view data);

}  // namespace cuda_budget
