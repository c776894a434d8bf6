// Names that outlive edits. A symbol's name changes with the list of architectures, with the
// toolkit's version and with the place of a lambda in its function, though the code does not.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "names/libraries.hpp"
#include "support/text.hpp"

namespace cuda_budget {

struct StableName {
  /// It has no version tags, and `{lambda(int)#2}` reads `{lambda(int)}`. Long template arguments
  /// are cut down to their distinct words and a checksum.
  std::string name;
  std::vector<std::uint64_t>
      numbers;  ///< They count the lambdas of a function in the order of its text.
};
/// Returns the name by which baselines know a kernel. Given such a name, it returns the same.
/// `mangled` may be empty.
StableName stable_name(std::string_view name, std::string_view mangled);
/// Returns nothing for an instance of a template, whose signature only repeats its arguments.
std::string stable_signature(std::string_view name, std::string_view signature);
std::string stable_symbol_name(std::string_view name);
/// Whether the name ends in a checksum that stands for template arguments too long to demangle.
bool is_outline(std::string_view name);

/// Returns a short checksum of a kernel's machine code if its name holds a lambda, and otherwise
/// nothing. Lambdas differ only in their numbers, so unchanged code is the best sign of which is
/// which.
std::string checksum_of_code(std::string_view mangled, std::string_view machine_code);

/// Every string literal has this name.
constexpr std::string_view string_literal = "(string literal)";
/// The name of a function, which assert() keeps for its message, is a symbol that starts like this.
constexpr std::string_view function_name_text = "__unnamed_";
/// Snapshots hold all of a module's tag objects as one symbol of this name.
constexpr std::string_view tag_objects = "(toolkit tag objects)";

}  // namespace cuda_budget
