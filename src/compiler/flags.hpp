// A command's flags in the form in which builds are compared.
#pragma once

#include "compiler/invocation.hpp"

namespace cuda_budget {

/// Returns one text for each option, quoted as for a shell, with its value if it has one.
Words flags_of(const Invocation& compile);

/// Returns such a text as a baseline keeps it, or "" if it does not shape device code. A baseline
/// is committed, so it holds no path, and of a macro only the name.
std::string portable_flag(const std::string& flag);

/// Whether an experiment can add or remove the flag. It cannot change how a module is linked, nor
/// define a macro whose value was not kept.
bool can_be_tried(std::string_view flag);

}  // namespace cuda_budget
