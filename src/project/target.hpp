// One target of a build, and the commands that make it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/invocation.hpp"

namespace cuda_budget {

enum class TargetType : std::uint8_t { executable, shared_library, static_library, object_library };

struct BuildTarget {
  std::string name;
  std::string config;  ///< This is empty unless the generator has several configurations.
  std::vector<Path> objects;
  /// The executable or library. An object library has none.
  std::optional<Path> file;
  bool is_archive = false;

  /// These are known only for a target that was read from the build folder.
  std::vector<Invocation> compiles;
  std::optional<Invocation> device_link;
  std::optional<Invocation> link;
  Path makefile;
  /// This is false for a target that has no objects yet, and that the default build does not make.
  bool in_all = true;
};

}  // namespace cuda_budget
