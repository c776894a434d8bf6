// Turns files into units: decoded images, with their source, library and spills.
#pragma once

#include <optional>
#include <vector>

#include "binary/device_file.hpp"
#include "measure/measured.hpp"
#include "model/toolchain_log.hpp"
#include "project/build.hpp"

namespace cuda_budget {

struct OpenedFiles {
  std::vector<DeviceObject> objects;
  std::vector<Gap> gaps;  ///< There is one for each object that may hold unseen device code.
};

/// Every file and archive member ends as an object or as a gap.
OpenedFiles open_files(const std::vector<Path>& files);
/// Opens what a link takes, less the shared libraries, which bring no code into it.
OpenedFiles open_link_inputs(const Invocation& link);

struct LoadedUnit {
  Unit unit;
  Provenance provenance;
  std::vector<ToolchainMessage> messages;  ///< The warnings of its compile.
  std::optional<Gap> gap;  ///< This is set if the unit, or a part of it, could not be read.

  [[nodiscard]] bool is_unreadable() const { return gap && gap->kind == GapKind::unreadable; }
};

LoadedUnit load_unit(const Build& build, const DeviceObject& object, const DeviceCode& code,
                     ReadOptions reading = {});

/// Decodes the unit's code, with nothing that only the build knows. It throws if the code is
/// damaged.
Unit read_unit(const DeviceCode& code, Origin origin, ReadOptions reading = {});

/// The relocatable code that goes into one device link.
struct LinkUnits {
  std::vector<Unit> loaded;
  std::vector<Gap> gaps;
  Provenance provenance;

  [[nodiscard]] std::vector<const Unit*> units() const;
  [[nodiscard]] bool holds_lto_code() const;
  /// Whether any unit is from Clang's `-foffload-lto`.
  [[nodiscard]] bool holds_offloaded_bitcode() const;
  /// Whether any unit is not NVIDIA's.
  [[nodiscard]] bool holds_own_code() const;
  /// Returns the architectures for which the units that are not NVIDIA's have code.
  [[nodiscard]] std::vector<Arch> archs() const;
};

/// Loads all the relocatable code of the objects.
LinkUnits load_relocatable(const Build& build, const std::vector<DeviceObject>& objects,
                           ReadOptions reading = {});
/// Loads all that a device link takes, and finds the archive members that nothing refers to.
LinkUnits load_link_inputs(const Build& build, const Invocation& link);

}  // namespace cuda_budget
