// How values are spelled, in stored files and in messages. Locations and keys become text here and
// nowhere else. Each `parse_` function gives a value that is spelled as the text that it was given.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/image.hpp"
#include "model/keys.hpp"
#include "model/resource.hpp"
#include "model/snapshot.hpp"

namespace cuda_budget {

/// Gives `file` or `file:line`. A generated file starts with `<build>/`.
std::string to_text(const Location& location);
Location parse_location(std::string_view text);

/// Gives `main.cu.o`, or `libx.a(member.o)`.
std::string to_text(const ObjectName& object);
ObjectName parse_object_name(std::string_view text);

/// Gives `solver.cu`, `physics:solver.cu`, `fatbin 3` or `solver.cu#2`, and nothing for a link.
std::string to_text(const ModulePart& part);
ModulePart parse_module_part(std::string_view text);

/// Gives `app:sm_90`, or `app:<part>:sm_90`.
std::string to_text(const ModuleKey& key);
std::optional<ModuleKey> parse_module_key(std::string_view text);

/// Gives `sm_90` for machine code, `compute_90` for PTX and `lto_90` for LTO IR, as nvcc does.
std::string to_text(const CodeFor& code);
std::optional<CodeFor> parse_code_for(std::string_view text);
/// Gives `sm_80, compute_80`.
std::string to_text(const std::vector<CodeFor>& codes);

/// Gives `13.0`.
std::string to_text(const Version& version);

/// Gives `baseline`, `last passing build`, or the name of the file.
std::string to_text(const Reference& reference);
Reference parse_reference(std::string_view text);

/// Gives nothing where there is no value.
template <class T>
std::string to_text(const std::optional<T>& value) {
  return value ? to_text(*value) : std::string();
}

/// Gives `1,024`, `unbounded` or `not measured`.
std::string to_text(const Figure& figure);
/// Gives `1,024`, or `37.5%` for occupancy.
std::string amount_text(Resource resource, double amount);
/// Gives `1,024 bytes`, `64 registers` or `37.5%`.
std::string amount_with_unit(Resource resource, double amount);

}  // namespace cuda_budget
