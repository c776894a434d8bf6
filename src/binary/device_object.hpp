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

/// One translation unit's device code, or one device link's: a fatbin, a run of offload
/// binaries, or a bare cubin or PTX text.
struct DeviceCode {
  std::string_view bytes;
  bool relocatable = false;  ///< input for a device link
  /// The source's name without its folder, where the host symbols still tell.
  std::optional<Location> source;
  /// nvcc's id of the unit. It is known only in an object that no host linker has finished.
  std::string module_id = {};
  /// This is set for code that the program keeps as plain data. It is the name of the host symbol
  /// at that place, or else of the section.
  std::optional<std::string> embedded_as = std::nullopt;
  Compiler compiler = Compiler::nvcc;
  bool from_offload_link =
      false;  ///< It is the result of the device link within Clang's host link.
};

/// What an object was shown to hold. Anything that is not recognised is `unreadable`.
enum class Content : std::uint8_t {
  device_code,
  host_code,
  precompiled_header,
  host_bitcode,
  text,
  hidden_code,  ///< It registers device code, which only the host link will lay open.
  driver_code,  ///< OptiX IR, which the driver compiles at run time.
  unreadable,
};

/// A file, or one member of an archive.
struct DeviceObject {
  std::shared_ptr<const MappedFile> file;
  Path path;
  std::optional<std::string> member;
  std::string_view bytes;
  Content content = Content::unreadable;
  /// Why the object cannot be measured. It is empty unless the object may hold unseen device code.
  std::string problem;
  std::vector<DeviceCode> code;
  bool host_linked = false;       ///< It is an executable or a shared library.
  bool from_device_link = false;  ///< Some of its code is the output of a device link.
  Words linked_module_ids;        ///< The units that this device link took.
  HostReferences host_references;
  /// The kernels that a program lists for Clang's offload runtime, and has no code for.
  Words lost_kernels;
};

}  // namespace cuda_budget
