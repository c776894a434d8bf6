// Compiles the sources and PTX files that a command line names.
#pragma once

#include <optional>
#include <vector>

#include "measure/measure.hpp"

namespace cuda_budget {

struct CompiledSource {
  Path object;  ///< It lies in `folder`, with a record.
  std::optional<FailedCommand> failure = std::nullopt;
};

/// The flags are those of a `compile_commands.json` above the source, or in a `build` folder there.
/// Any `archs` take the place of its architectures. It throws if there is no compiler, or if
/// `trust` does not let that command run.
CompiledSource compile_source(const Path& source, const std::vector<Arch>& archs,
                              const Roots& roots, Trust trust, ProbeRunner& probes);

}  // namespace cuda_budget
