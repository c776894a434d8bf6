// Asks Ninja or make whether built files are current. A build that stops early leaves the files of
// an earlier one in place, and those agree with each other, so the files alone cannot tell.
//
// The tool reads a copy of its own rules, so that it runs and changes nothing in the build folder.
// Commands that run in every build, such as one that writes a version header, are left out of the
// copy. A dry run would take their outputs to have changed.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "project/target.hpp"
#include "project/trust.hpp"

namespace cuda_budget {

/// Returns the program that builds this folder. That is the `name` on the `PATH` if the cache names
/// none that may be run.
std::string build_program(const Path& build, const std::string& name, Trust trust);

/// Whether pending_work() can be asked. make runs what a Makefile says even while it only reads it.
bool can_ask_about_work(const Path& build, Trust trust);

/// Clears `in_all` of the targets that have no objects because the default build leaves them out.
void mark_excluded_targets(const Path& build, Trust trust, std::vector<BuildTarget>& targets);

/// Returns those of the targets whose objects, or whose present file, the build tool would make
/// again. Each comes with the reason. All the targets must be of one configuration.
std::map<const BuildTarget*, std::string> pending_work(
    const Path& build, Trust trust, const std::vector<const BuildTarget*>& targets);

/// Asks, from inside a running build, whether any of the target's objects is still to be started.
bool has_objects_to_compile(const Path& build, BuildTarget target);

/// Whether CMake's inputs have changed, so that the next build starts by running it.
bool must_run_cmake(const Path& build, Trust trust);

/// Whether a link's output was made from its inputs as they are now. The build tool cannot say,
/// since after an edit to a source it would repeat the link either way.
bool is_made_from_present_inputs(const Invocation& link);

}  // namespace cuda_budget
