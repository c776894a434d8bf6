// Turns folders, packages, compilation databases and sources into one request for measuring.
#pragma once

#include <optional>
#include <vector>

#include "inputs/package.hpp"
#include "measure/measure.hpp"

namespace cuda_budget {

struct AnyFiles {
  Build build;
  MeasureRequest request;
  /// The size of the packages together, if nothing else was named, and how they are packed.
  Size package_bytes = 0;
  Packing packing = Packing::none;
};

struct AnyFileOptions {
  Roots roots;
  std::vector<Arch> archs;  ///< Sources are compiled for these. With none, PTX is taken as it is.
  bool trusted = false;
  bool as_one_link = false;
};

/// Returns nothing if every path is a plain binary. What is unpacked or compiled lasts as long as
/// the runner does. It throws if a path cannot be read.
std::optional<AnyFiles> gather_files(const std::vector<Path>& paths, const AnyFileOptions& options,
                                     ProbeRunner& probes);

bool is_compile_database(const Path& path);

}  // namespace cuda_budget
