// An object library has no link, so it is checked by the compile that makes it whole. To know which
// one that is, each of its objects has a note of the options and the files that it was made from.
#pragma once

#include "compiler/invocation.hpp"
#include "gate/plan.hpp"

namespace cuda_budget {

/// Takes the note from an object that is about to be compiled. Returns the options that it held, as
/// a checksum, if they are not those of `compile`.
std::optional<std::string> retract_note(const Invocation& compile);
/// Writes the note of the object that `compile` has just made.
void write_note(const Invocation& compile);

/// Whether the build tool has no object of the library left to compile. Those that were compiled
/// with `outdated_options` are taken to be among its work.
bool has_all_objects(const Plan& plan, const std::optional<std::string>& outdated_options);

/// Sets an object aside, so that the build tool asks for it again and need not wait for a compile.
void hold_back(const Path& object);
/// Puts back the object and dependency file that `compile` would make, if they were set aside and
/// nothing has changed since. Returns whether it did.
bool restore_held(const Invocation& compile);

}  // namespace cuda_budget
