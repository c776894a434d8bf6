// The first stage: from a request to modules and gaps. The build and the command line both come
// through here. It writes nothing but what its probes leave in their scratch folders.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "measure/context.hpp"
#include "measure/folder/distinct_code.hpp"
#include "measure/measured.hpp"
#include "model/toolchain_log.hpp"

namespace cuda_budget {

/// How sure it is that a target with a budget has device code.
enum class Coverage : std::uint8_t {
  required,          ///< It was given to cuda_budget(), so that having none is a gap.
  if_it_links_code,  ///< A glob chose it.
  if_it_holds_code,  ///< Every target is covered, so a shared library alone is no reason to check
                     ///< it.
};

/// A target that the build tool has just brought up to date. The project's shared libraries that it
/// links are measured with it.
struct BuiltTarget {
  BuildTarget target;
  Coverage coverage = Coverage::required;
};

/// The targets of a build folder, as far as the build got.
struct FolderTargets {
  std::string name;  ///< The result has this name, unless only one target has device code.
  std::vector<BuildTarget> targets;
  Words wanted;  ///< The names of the targets to measure. If it is empty, all are measured.

  struct Budget {
    Coverage coverage = Coverage::required;
    bool in_all = true;
  };
  /// These targets, by configuration and name, are measured as the build's own check would.
  std::map<std::pair<std::string, std::string>, Budget> budgeted = {};
};

/// Files that stand alone.
struct LooseFiles {
  std::vector<Path> files;
  bool as_one_link = false;  ///< The files are the inputs of one device link.
  std::string name = {};     ///< If it is empty, the result is named after the files.
};

/// The files of a folder or a package.
struct FolderFiles {
  std::string name;
  std::shared_ptr<const DistinctCode> code = {};
  std::map<Path, std::string> names = {};

  /// Returns what the modules of a file are called.
  [[nodiscard]] std::string name_of(const Path& file) const {
    const auto found = names.find(file);
    return found != names.end() ? found->second : file.filename().string();
  }
};

/// What a compile or link would have made if it had not failed.
struct FailedCommand {
  std::string name;
  Invocation command;
  ToolchainLog log;
  Exit exit;
};

using MeasureRequest =
    std::variant<BuiltTarget, FolderTargets, LooseFiles, FolderFiles, FailedCommand>;

/// Input that cannot be read becomes a gap. A command that failed over something other than a
/// resource gives only a failure.
Measured measure(const Build& build, const MeasureRequest& request, ProbeRunner& probes,
                 const MeasureOptions& options = {});

struct TargetFigures {
  const BuildTarget* target;  ///< It points into the request.
  Measured measured;
  bool in_a_link = false;  ///< It is a library that also counts in a link that takes it.
};

/// Does the same for a build folder, but keeps its targets apart, for each to be judged by itself.
std::vector<TargetFigures> measure_each(const Build& build, const FolderTargets& request,
                                        ProbeRunner& probes, const MeasureOptions& options);

/// Returns the record of one object: its own figures, with the command and log that made it. If the
/// object cannot be measured, the record says why.
Record record_of(const Path& object, const std::optional<Invocation>& compile,
                 const ToolchainLog& log, const Roots& roots);

}  // namespace cuda_budget
