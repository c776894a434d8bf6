// Finds the compiler in a command line, which any number of other launchers may come before.
#pragma once

#include <optional>
#include <string>

#include "os/command.hpp"
#include "support/text.hpp"

namespace cuda_budget {

/// The compilers that a build is known to use, as its commands spell them.
struct Compilers {
  std::string nvcc = {};  ///< The CUDA compiler, which is recognised whatever its name.
  Words host = {};
};

/// Whose command line this is. Clang is `clang` where it compiles CUDA or links device code, and a
/// host tool otherwise. CMake runs nvlink by itself for Clang's device link.
enum class Driver : std::uint8_t { nvcc, clang, nvlink, host };

struct CompilerWord {
  Driver driver = Driver::host;
  std::size_t index = 0;
};

/// A command in which no compiler is recognised is taken for that of a host tool, from its first
/// word.
CompilerWord find_compiler(const Words& words, const Compilers& known);

/// A script that names nvcc and stands before a host compiler or in its place, as Kokkos's does.
struct NvccWrapper {
  std::size_t index = 0;
  bool can_show = false;  ///< With `--show`, it prints nvcc's command and runs nothing.
};
std::optional<NvccWrapper> find_nvcc_wrapper(const Command& command, const CompilerWord& compiler);

}  // namespace cuda_budget
