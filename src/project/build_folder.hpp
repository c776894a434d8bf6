// The commands of a CMake build, read from its Ninja files or Makefiles. Nothing in it is changed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/location.hpp"
#include "project/target.hpp"
#include "project/trust.hpp"

namespace cuda_budget {

struct BuildFolder {
  Roots roots;
  Compilers compilers;
  Trust trust = Trust::nothing;
  std::vector<BuildTarget> targets;
};

/// A multi-config build keeps its objects in folders named after the configuration.
bool is_for_config(const Invocation& command, const std::string& config);

/// Returns the compilers that CMake found for the build. There are none if it cannot be told.
Compilers compilers_of(const Path& folder);

bool is_build_folder(const Path& folder);
/// The commands that `trust` does not let run are barred.
BuildFolder read_build_folder(const Path& folder, Trust trust);

}  // namespace cuda_budget
