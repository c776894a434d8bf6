// Looks through the sections of a host file for device code that is kept as data.
#pragma once

#include "binary/device_object.hpp"
#include "binary/host/host_file.hpp"

namespace cuda_budget {

/// Adds each find to the end of `object.code`, so that the usual code keeps its places.
void add_embedded_code(const HostFile& host, DeviceObject& object);

}  // namespace cuda_budget
