// Finds where device variables and functions are defined, in the output of `nvcc -E`. Kernels are
// also found in a file as it was written, and where they are only declared.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/location.hpp"

namespace cuda_budget {

struct Declaration {
  std::string name;  ///< with its scopes, and without template arguments
  bool function = false;
  Location at;
  bool in_toolkit = false;
  bool named_again = true;  ///< For a variable: whether its name stands anywhere else in the text.
  /// For a toolkit header: the project's `file:line` that includes it, and the header named there.
  std::optional<Location> included_at;
  std::optional<std::string> included_header;

  bool kernel = false;
  bool defines = true;
  bool has_register_limit = false;  ///< It has a launch bound or a cap on registers.
  /// A function's declaration spans these lines, up to its body or its semicolon.
  std::uint32_t first_line = 0;
  std::uint32_t last_line = 0;
};

/// Whether the word takes brackets but names no function.
bool is_specifier(std::string_view word);

std::vector<Declaration> find_declarations(std::string_view text);

/// The definition of `name`. Null if there is none, or overloads or specialisations leave a doubt.
const Declaration* only_declaration(const std::vector<Declaration>& declarations,
                                    std::string_view name, bool function);

/// Returns the line at which a file, as it was written, defines the kernel `name`. There is none if
/// that definition is conditional or a specialisation, since the kernel may then come from a
/// header.
std::optional<std::uint64_t> line_as_written(std::string_view text, std::string_view name);

/// A declaration of one name, for the host or the device.
struct NamedDeclaration {
  Location at;
  std::uint32_t first_line = 0;
  bool function = false;
  bool defines = false;
  bool on_device = false;
  bool is_kernel = false;
  bool is_template = false;  ///< So is a member of a class template.
  bool is_static = false;
  bool is_inline = false;
};

/// Returns the declarations of `name`, which has its scopes, in preprocessed text or in a file as
/// it was written. The toolkit's own are left out.
std::vector<NamedDeclaration> declarations_named(std::string_view text, std::string_view name);

}  // namespace cuda_budget
