// What tells one object, unit or module from another. stored/spelling.hpp turns these into text.
#pragma once

#include <compare>
#include <optional>
#include <string>

#include <algorithm>
#include "model/arch.hpp"
#include "model/location.hpp"
#include "os/path.hpp"
#include "os/system.hpp"
#include "support/text.hpp"

namespace cuda_budget {

/// A file that holds device code, or one member of an archive.
struct ObjectName {
  std::string file;
  std::optional<std::string> member = std::nullopt;
  auto operator<=>(const ObjectName&) const = default;
};

/// One unit. An executable holds many, so the object alone does not tell them apart.
struct UnitKey {
  ObjectName object;
  std::optional<Location> source;
  auto operator<=>(const UnitKey&) const = default;
};

/// Which of a target's modules for one architecture this is. It is empty for the target's own link.
struct ModulePart {
  /// The way to the module, outermost first: any inputs and libraries, and then its source file.
  Words names;
  /// The module's position in a file of many fatbins, from 1. It is set only if no source is known.
  std::optional<Size> fatbin = std::nullopt;
  Size nth = 1;  ///< This counts the modules that would otherwise have the same part.

  [[nodiscard]] bool is_own_link() const { return *this == ModulePart{}; }
  /// The name of a module that a program keeps as plain data starts with this.
  static constexpr std::string_view embedded_prefix = "embedded ";
  [[nodiscard]] bool is_embedded() const {
    return std::ranges::any_of(
        names, [](const std::string& name) { return name.starts_with(embedded_prefix); });
  }
  /// Returns this part as seen from outside `name`. Stored parts are joined by colons, so a name
  /// that holds one counts as several, and the part reads back as the same value.
  [[nodiscard]] ModulePart within(std::string_view name) const {
    const auto pieces = split(name, ':');
    ModulePart outer = *this;
    outer.names.insert(outer.names.begin(), pieces.begin(), pieces.end());
    // The colon of a drive letter parts nothing.
    for (std::size_t i = 0; on_windows && i + 1 < outer.names.size(); ++i) {
      const std::string joined = outer.names[i] + ":" + outer.names[i + 1];
      if (outer.names[i].size() != 1 || !starts_with_drive(joined)) continue;
      outer.names[i + 1] = joined;
      outer.names.erase(outer.names.begin() + static_cast<std::ptrdiff_t>(i));
    }
    return outer;
  }
  auto operator<=>(const ModulePart&) const = default;
};

/// One module. Violations, findings and diffs refer to modules by this.
struct ModuleKey {
  std::string target;
  ModulePart part;
  Arch arch;
  auto operator<=>(const ModuleKey&) const = default;
};

}  // namespace cuda_budget
