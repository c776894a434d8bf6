// Turns the paths of a command line into figures.
#pragma once

#include <variant>

#include "compiler/runner.hpp"
#include "inputs/package.hpp"
#include "measure/measure.hpp"
#include "probe/search.hpp"
#include "size/ledger.hpp"

namespace cuda_budget {

struct InputOptions {
  Words paths;
  bool link = false;
  Words targets;  ///< The targets of a build folder that are wanted. If it is empty, all are.
  /// A build folder that has budgets is judged by them, and so gives a report.
  bool with_budgets = false;
  Search search;
  bool trusted = false;  ///< Commands that came with the files may be run.
  Words vendored;
  Words archs;  ///< Sources are compiled for these.
  MeasureOptions measuring{.reading = {.digests_code = false}};
};

bool has_budgets(const Path& build);

/// A sealed build folder shares its cache of probes, except with `blame`. Other input is never
/// written to, so its probes are cached in the user's own cache folder.
ProbeSettings probe_settings_for(const InputOptions& options);

/// Binaries and build folders are measured. Saved reports and records come with their verdict.
using Input = std::variant<Measured, Report>;

/// It throws if a path cannot be read.
Input read_inputs(const InputOptions& options, ProbeRunner& probes);
/// Measures each built target of one build folder as a budget on it would. A library that counts in
/// a link is left out, unless it is named.
std::vector<Measured> read_each_target(const InputOptions& options, ProbeRunner& probes);

/// Binaries and build folders give a ledger. Saved reports give their sizes, if they hold any.
struct SizeInput {
  std::string name;
  std::optional<SizeLedger> ledger;
  std::optional<DeviceSize> saved;
  Size package_bytes = 0;
  Packing packing = Packing::none;
};

/// Reads the same paths as read_inputs(), but measures no module.
SizeInput read_size_inputs(const InputOptions& options, ProbeRunner& probes);

}  // namespace cuda_budget
