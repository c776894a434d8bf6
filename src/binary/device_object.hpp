// Where the device code lies in a file.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/unit.hpp"
#include "os/files.hpp"

namespace cuda_budget {

/// One translation unit's device code, or one device link's: a fatbin, or a bare cubin or PTX text.
struct DeviceCode {
  std::string_view bytes;
  bool relocatable = false;  ///< input for a device link
  /// The source's name without its folder, where the host symbols still tell.
  std::optional<Location> source;
};

/// A file, or one member of an archive.
struct DeviceObject {
  std::shared_ptr<const MappedFile> file;
  Path path;
  std::optional<std::string> member;
  std::string_view bytes;
  std::vector<DeviceCode> code;
  bool host_linked = false;       ///< It is an executable or a shared library.
  bool from_device_link = false;  ///< Some of its code is the output of a device link.
  std::string module_id;
  HostReferences host_references;
};

}  // namespace cuda_budget
