// nvlink takes every member of an archive, so one that nothing uses can still fill a bank.
#pragma once

#include <vector>

#include "measure/loader.hpp"

namespace cuda_budget {

/// Returns the archive members with device data whose symbols no other input needs, on the host or
/// the device. It returns none where that cannot be shown.
std::vector<ObjectName> find_unused_members(const Build& build,
                                            const std::vector<DeviceObject>& objects,
                                            const LinkUnits& link);

}  // namespace cuda_budget
