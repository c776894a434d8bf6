// Finds the compiler in a command line, which any number of other launchers may come before.
#pragma once

#include <optional>
#include <string>

#include "support/text.hpp"

namespace cuda_budget {

/// The compilers that a build is known to use, as its commands spell them.
struct Compilers {
  std::string nvcc = {};  ///< This is recognised whatever its name.
  Words host = {};
};

/// Whose command line this is.
enum class Driver : std::uint8_t { nvcc, host };

struct CompilerWord {
  Driver driver = Driver::host;
  std::size_t index = 0;
};

/// A command in which no compiler is recognised is taken for that of a host tool, from its first
/// word.
CompilerWord find_compiler(const Words& words, const Compilers& known);

/// Whether one of the words up to the compiler is a script that names nvcc, as Kokkos's wrapper
/// does.
bool passes_through_a_wrapper(const Words& words, const CompilerWord& compiler);

}  // namespace cuda_budget
