// Every name comes from GCC's demangler, whose spelling globs and baselines depend on. LLVM's
// spells lambdas and templates otherwise, and libiberty is packaged for neither conda-forge nor
// MinGW.
#pragma once

#include <string>
#include <string_view>

namespace cuda_budget {

constexpr std::string_view anonymous_namespace = "(anonymous namespace)";

/// The C++ name, less the per-file namespaces that nvcc adds. One that is too long, or damaged,
/// reads `scope::name<...#checksum>`. A name that is not mangled is returned as it is.
std::string demangle(std::string_view mangled);

/// Counts the digits that `text` starts with. A mangled name gives each word's length that way.
std::size_t leading_digits(std::string_view text);

/// ptxas names its specialised copies of a function `<name>$1` and so on.
std::string_view without_clone_suffix(std::string_view mangled);

/// Takes the namespaces that nvcc adds for each file out of a demangled name.
std::string without_file_namespaces(std::string name);

}  // namespace cuda_budget
