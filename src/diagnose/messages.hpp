// The errors of the toolchain that can be explained. messages.cpp has the table.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "diagnose/scene.hpp"

namespace cuda_budget {

/// A line of the toolchain's output that a row of the table matches.
struct Sighted {
  Words parts;  ///< What stands at each `{}` of the row's pattern.
  std::optional<Arch> arch;
  std::string line;
};

/// It is given every line that its rows match, and returns nothing where it has no evidence.
using Explainer = std::vector<Finding> (*)(Scene& scene, const std::vector<Sighted>& lines);

/// Returns what stands at each `{}`, if the pattern occurs in the line.
std::optional<Words> match_pattern(std::string_view pattern, std::string_view line);

/// Sorts the lines by what explains them, in the order in which they were printed.
std::vector<std::pair<Explainer, std::vector<Sighted>>> sight(const Words& lines);

/// Explains the failed commands. A finding that has a `resource` holds only notes for the finding
/// about that figure.
std::vector<Finding> diagnose(const Measured& measured, ProbeRunner& probes);

}  // namespace cuda_budget
