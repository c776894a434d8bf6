// Which stored commands may be run. Records and build folders hold commands, and can be downloaded.
//
// A seal (os/files.hpp) shows that a file was made here. The launcher seals each record to its
// object, and the gate seals its build folder. No secret is kept, and no copy has the same seal.
#pragma once

#include <cstdint>

#include "compiler/invocation.hpp"
#include "model/location.hpp"

namespace cuda_budget {

enum class Trust : std::uint8_t {
  nothing,    ///< `CUDA_BUDGET_PROBE` is `OFF`.
  sealed,     ///< Only the commands of sealed records run.
  own_tools,  ///< So do the user's own compilers, with flags that cannot name another program.
  all,        ///< The user is building, the build folder is sealed, or `--trust` was given.
};

/// Returns `trust`, unless `CUDA_BUDGET_PROBE` in the environment is `OFF`.
Trust unless_probes_are_off(Trust trust);

/// Sets `barred` on a command of the project at `roots`, if `trust` does not let it run.
void bar_unless_trusted(Invocation& command, Trust trust, const Roots& roots);

/// Whether the program is the user's own, and did not come with the project at `roots`. It must be
/// the one that the user's environment finds, or share no folder below their home with the project.
bool is_own_program(const Path& program, const Roots& roots);

/// Whether the flags only say how to compile. Any that is not known to be such a flag may run a
/// program, load a plugin or write a file.
bool are_plain_flags(const Words& flags);

}  // namespace cuda_budget
