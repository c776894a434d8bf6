// Lists every container of device code that a file stores, so that its bytes can be counted.
#pragma once

#include <string_view>
#include <vector>

#include "binary/device_object.hpp"

namespace cuda_budget {

struct Container {
  DeviceCode code;
  std::string_view section;  ///< It is empty where the whole file is device code.
};

struct Containers {
  std::vector<Container> all;
  Size padding = 0;  ///< The bytes of the fatbin sections that lie between and after the fatbins.
};

/// Returns all of `object.code`, and also any fatbin that is left out of it for repeating others.
Containers containers_of(const DeviceObject& object);

}  // namespace cuda_budget
