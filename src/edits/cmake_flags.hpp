// A flag for one file is an edit to the CMake file that sets its budget.
#pragma once

#include <optional>

#include "model/location.hpp"
#include "source/edit.hpp"

namespace cuda_budget {

/// Returns the edit that gives `source` the flag, just before the target's cuda_budget() call at
/// `rule`. There is none if that call has no line, or if CMake would read a name in its own way.
std::optional<Edit> flag_for_source(const Roots& roots, const Location& rule,
                                    const std::string& target, const Path& source,
                                    const std::string& flag);

}  // namespace cuda_budget
