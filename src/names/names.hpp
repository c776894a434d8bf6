// Device symbol names as people wrote them.
#pragma once

#include <string>
#include <string_view>

#include "support/text.hpp"

namespace cuda_budget {

struct ReadableName {
  std::string name;       ///< namespaces and template arguments; no return type or parameters
  std::string signature;  ///< `(float*, int)`, or empty if the mangled name does not tell
};

/// Free of the per-file hashes that compilers add, so it is the same in every build folder.
ReadableName readable(std::string_view mangled);
/// Does the same for a symbol that has been demangled already.
ReadableName readable_of_demangled(std::string_view text);

/// `(int, Pair<a, b>)` gives `int` and `Pair<a, b>`.
Words parameter_types(std::string_view signature);
/// `ops::gemm<128>` gives `ops::gemm`.
std::string without_template_arguments(std::string_view name);
/// A name of up to this many bytes is always shown whole.
constexpr std::size_t longest_ordinary_name = 56;
constexpr std::size_t usual_name_width = 72;

/// At most `width` bytes, unless that would cut an ordinary name. Casts, version tags and
/// namespaces go first, and the user's functor or lambda last. A checksum of the whole name keeps
/// short names distinct.
std::string shortened(std::string_view name, std::size_t width = usual_name_width);

/// `__nv_static_<length>_<module id>_<name>`, or Clang's `<name>__static__<id>`, taken apart.
/// Other names have no module id.
struct StaticName {
  std::string_view module_id;
  std::string_view name;
};
StaticName split_static_name(std::string_view mangled);

/// Whether the compiler or a toolkit header brings this symbol.
bool is_toolkit_name(std::string_view mangled);

}  // namespace cuda_budget
