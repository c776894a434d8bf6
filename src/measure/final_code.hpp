// Measures code that is ready to load: whole-program files, and the results of device links.
#pragma once

#include <optional>
#include <vector>

#include "measure/collector.hpp"
#include "measure/context.hpp"
#include "measure/loader.hpp"

namespace cuda_budget {

/// One fatbin, and the object that holds it.
struct Piece {
  const DeviceObject* object;
  const DeviceCode* code;
};

/// Returns the pieces that are not input for a device link.
std::vector<Piece> final_code_of(const std::vector<DeviceObject>& objects);

/// What stands around the pieces.
struct Surroundings {
  /// The relocatable code of these objects is taken as the input of any link result whose command
  /// is not known. If no piece is a link result, that code is measured as an `unlinked` module.
  const std::vector<DeviceObject>* objects = nullptr;
  std::string target = {};  ///< The target whose own link gets no name in its module's part.
  ToolchainLog log = {};    ///< The log of a link that did its device link too.
  /// The objects are a host link's inputs. The device runtime is among those, and alone is no
  /// module.
  bool of_a_host_link = false;
  /// The host link, if it is Clang's and did the device link too.
  std::optional<Invocation> offload_link = std::nullopt;
};

ModuleCollector measure_final_code(const Context& context, const std::vector<Piece>& pieces,
                                   const Surroundings& around);

/// Measures only the pieces that are whole programs, which no device link takes part in.
ModuleCollector measure_whole_programs(const Context& context, const std::vector<Path>& files);

}  // namespace cuda_budget
