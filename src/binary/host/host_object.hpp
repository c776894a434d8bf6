// The host side of objects, libraries and executables.
#pragma once

#include <string_view>
#include <vector>

#include "binary/device_object.hpp"

namespace cuda_budget {

/// Fills in everything that follows from `object.bytes`.
void read_host_object(DeviceObject& object);

/// Whether the object calls the functions by which nvcc's host code hands device code to the
/// runtime. Every object that nvcc compiles as CUDA does.
bool registers_device_code(std::string_view bytes);
/// Whether the name of one of those functions occurs anywhere in the bytes.
bool names_a_registration(std::string_view bytes);

/// Returns the names by which a program or shared library asks the loader for other libraries.
Words needed_libraries(std::string_view bytes);

struct HostSymbols {
  std::vector<std::string_view> defined;   ///< with any linkage
  std::vector<std::string_view> exported;  ///< not local
  std::vector<std::string_view> needed;
};

/// Empty for a file that is not a host object.
HostSymbols read_host_symbols(std::string_view bytes);

}  // namespace cuda_budget
