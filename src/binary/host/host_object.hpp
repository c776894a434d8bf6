// The host side of objects, libraries and executables. Only ELF for now.
#pragma once

#include <string_view>
#include <vector>

#include "binary/device_object.hpp"

namespace cuda_budget {

/// Fills in everything that follows from `object.bytes`.
void read_host_object(DeviceObject& object);

struct HostSymbols {
  std::vector<std::string_view> defined;   ///< with any linkage
  std::vector<std::string_view> exported;  ///< not local
  std::vector<std::string_view> needed;
};

/// Empty for a file that is not a host object.
HostSymbols read_host_symbols(std::string_view bytes);

}  // namespace cuda_budget
