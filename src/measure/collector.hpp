// Modules as they are gathered from the binaries, before they have their target's name.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "figures/analyse.hpp"
#include "measure/measured.hpp"

namespace cuda_budget {

struct CollectedModule {
  Module module;
  std::vector<ToolchainMessage> messages;  ///< What the toolchain said while making it.
  std::vector<Resource> failed_on;         ///< What stopped its command, on any architecture.
  bool linker_crashed = false;
  std::optional<Invocation> device_link;
};

struct ModuleCollector {
  std::vector<CollectedModule> modules;
  std::vector<Gap> gaps;
  std::vector<Note> warnings;
  std::vector<Failure> failures;
  bool complete = true;
  Provenance provenance;
  KnownNames names;

  /// Analyses one module and adds it.
  CollectedModule& add(const ModuleSource& source, ModulePart part = {});
  /// Takes over all that `other` holds. If `owner` is not empty, it goes before each module's part.
  void absorb(ModuleCollector other, const std::string& owner = {});
};

/// Gives the modules their keys, makes locations relative, and turns the toolchain's errors into
/// violations.
Measured name_modules(ModuleCollector collector, const std::string& target, const Roots& roots);

}  // namespace cuda_budget
