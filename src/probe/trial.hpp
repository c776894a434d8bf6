// Builds a kernel again with one change, and measures the result.
#pragma once

#include <optional>
#include <string>

#include "probe/line_finder.hpp"

namespace cuda_budget {

/// A change that may bring a kernel within its budget. One that does when it is tried is a `Fix`.
struct Remedy {
  FixKind kind = FixKind::attribute;
  LaunchAttributes attributes = {};
  Size argument = 0;  ///< The argument that becomes `__grid_constant__`. The first is 1.
  std::string flag = {};
  std::optional<UnitKey> unit =
      std::nullopt;  ///< The file that takes the flag, if not the kernel's.

  /// Returns the change as a user writes it.
  [[nodiscard]] std::string text() const;
};

/// Where an attribute is changed. The front end also sees an attribute, so a change to the source
/// is exact. A change to the PTX is much quicker, and gives nearly the same.
enum class TrialLevel : std::uint8_t { source, ptx };

/// Returns the kernel's figures after the change. It returns nothing if the changed code does not
/// compile with the user's flags, or does not link.
std::optional<Kernel> try_remedy(LineFinder& finder, const Module& module, const Kernel& kernel,
                                 const Remedy& remedy, TrialLevel level);

}  // namespace cuda_budget
