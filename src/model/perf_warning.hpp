// What ptxas says when it drops a hint or gives up an optimisation, though the compile succeeds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cuda_budget {

enum class PerfWarningKind : std::uint8_t {
  setmaxnreg_ignored,
  wgmma_serialised,
  launch_bound_ignored,
  register_cap_ignored,
  other,
};

struct PerfWarning {
  PerfWarningKind kind = PerfWarningKind::other;
  std::string text;  ///< ptxas's own words, without the function's name.
  /// The mangled name of the function that it is about. ptxas names none for `setmaxnreg`, and the
  /// binary does not always tell. Each kernel that could be meant then has the warning, unnamed.
  std::optional<std::string> function;
  bool operator==(const PerfWarning&) const = default;
};

/// This has no value where there is no log of ptxas to tell.
using PerfWarnings = std::optional<std::vector<PerfWarning>>;

}  // namespace cuda_budget
