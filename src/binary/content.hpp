// Decides what an object holds. Input that is not recognised is never taken for host code.
#pragma once

#include <string_view>

#include "binary/device_object.hpp"

namespace cuda_budget {

/// Fills in all that follows from `object.bytes`. Damage becomes the object's `problem`.
void find_content(DeviceObject& object);

/// Returns what to tell someone who gave a file that is in no format of device or host code.
std::string why_not_device_code(std::string_view bytes);

/// Returns words such as "a precompiled header", for the trace.
std::string_view describe(Content content);

}  // namespace cuda_budget
