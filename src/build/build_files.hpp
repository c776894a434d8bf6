// The texts that CMake generates. No I/O.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "os/command.hpp"

namespace cuda_budget {

/// The value of an entry of `CMakeCache.txt`, or nothing.
std::string cache_value(std::string_view cache, std::string_view name);

/// The commands of a shell line such as `cd x && a && b`, which starts in `folder`.
std::vector<Command> split_commands(std::string_view line, Path folder);

/// The compiles in a target's `build.make`, with the variables of its `flags.make` filled in.
std::vector<Command> makefile_compiles(std::string_view rules, std::string_view flags,
                                       const Path& folder);

}  // namespace cuda_budget
