// How an experiment differs from the build, and how it can end.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/toolchain.hpp"
#include "model/where.hpp"
#include "source/edit.hpp"

namespace cuda_budget {

/// Whole files, by their absolute paths. A file with no text does not exist.
using FileTexts = std::map<Path, std::optional<std::string>>;

/// An empty variant is the build itself.
struct Variant {
  std::vector<FlagChange> flags = {};
  FileTexts files = {};
  /// The offsets are those of the text in `files`, or else on the disk, before any edit.
  std::vector<Edit> edits = {};
  bool lto = false;  ///< Files that an LTO link took as machine code are compiled for LTO.
  /// It takes the place of all that the front end makes. That is much quicker than an edit, but
  /// gives only an estimate of one.
  std::optional<std::string> ptx = std::nullopt;
};

/// Returns the command with the changes. A cap on registers replaces any that it has.
Invocation with_flags(Invocation command, const std::vector<FlagChange>& changes);

/// Returns each file that the variant changes, by its real path. It throws if edits overlap, or do
/// not lie within their file.
FileTexts changed_files(const Variant& variant);

enum class Ending : std::uint8_t { built, did_not_compile, did_not_link, not_run };

struct Status {
  Ending ending = Ending::built;
  std::optional<Obstacle> obstacle = std::nullopt;  ///< It says why an experiment was not run.
  std::string output = {};                          ///< What the last tool printed.

  [[nodiscard]] bool ok() const { return ending == Ending::built; }
};

inline Status not_run(Obstacle obstacle) { return {Ending::not_run, obstacle}; }

/// Says how a probe ended that was to write `kernel_probe_output`. The ending is `refusal` only if
/// the tool itself refused its input, and not if it was stopped or could not start.
Status status_of(const ProbeResult& result, Ending refusal);

}  // namespace cuda_budget
