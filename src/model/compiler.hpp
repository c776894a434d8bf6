// The compilers of CUDA code, and how each spells what advice asks for.
#pragma once

#include <cstdint>
#include <string_view>

namespace cuda_budget {

/// Code that shows no sign of Clang counts as nvcc's.
enum class Compiler : std::uint8_t { nvcc, clang };

/// The flags and phrases that differ. Messages take them from here, and name no flag themselves.
struct CompilerTerms {
  std::string_view line_info;     ///< It adds source lines, and leaves the machine code as it is.
  std::string_view relocatable;   ///< It leaves calls between files to a device link.
  std::string_view ptxas;         ///< One option for ptxas follows this directly.
  std::string_view fatbinary;     ///< One option for fatbinary follows this directly.
  std::string_view register_cap;  ///< `=` and a number follow this.
  std::string_view compress_harder;
  bool has_maxnreg = false;          ///< Whether `__maxnreg__` has any effect.
  std::string_view unoptimised;      ///< Says that a file's device code is not optimised.
  std::string_view out_of_the_bank;  ///< Says how to declare data that need not be `__constant__`.
  std::string_view to_show_recursion;  ///< Says how to build code so that its calls can be seen.
  /// These two continue "compile ".
  std::string_view without_line_info;
  std::string_view without_debug_info;
};

const CompilerTerms& terms_of(Compiler compiler);

}  // namespace cuda_budget
