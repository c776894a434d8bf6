// Works out which objects a host link takes, for when it has left no file to look at.
#pragma once

#include <vector>

#include "binary/device_object.hpp"
#include "compiler/invocation.hpp"

namespace cuda_budget {

/// Returns the plain objects among `inputs`, and the archive members whose symbols those need,
/// directly or through each other. Under `--whole-archive`, members are taken needed or not.
std::vector<DeviceObject> objects_taken_by(const Invocation& link,
                                           std::vector<DeviceObject> inputs);

}  // namespace cuda_budget
