// Decides what a fatbin is to the build, from the file that holds it and from its own content.
#pragma once

#include <vector>

#include "binary/device_object.hpp"

namespace cuda_budget {

/// `unit` is `code` once it has been decoded. `link_inputs` are the relocatable units that were
/// found with it, which matter only for an executable or a shared library.
UnitRole role_of(const DeviceObject& object, const DeviceCode& code, const Unit& unit,
                 const std::vector<const Unit*>& link_inputs);

}  // namespace cuda_budget
