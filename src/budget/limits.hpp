// Holds one module against the limits of the rules.
#pragma once

#include <optional>
#include <vector>

#include "budget/rule.hpp"
#include "model/violation.hpp"

namespace cuda_budget {

/// How a module stands against its limits, whether or not it passes any.
struct Readings {
  std::vector<Gauge> gauges;
  /// For each kernel, its occupancy at the launch that the rules ask about.
  std::vector<std::optional<Occupancy>> occupancies;
};

struct ModuleJudgement {
  std::vector<Violation> violations;
  Readings readings;
};

/// Returns those of the rules that cover the kernel, less any that come before an `EXEMPT` for it.
std::vector<const Rule*> rules_for(const Kernel& kernel, const std::vector<const Rule*>& rules);

struct AskedLaunch {
  std::optional<Size> threads;
  Size dynamic_shared = 0;
};
/// Returns the launch that a kernel's rules ask about, if any has `THREADS` or `OCCUPANCY`.
std::optional<AskedLaunch> launch_asked_by(const std::vector<const Rule*>& rules);

/// For each resource and kernel, the last rule that sets a limit is the one that applies.
ModuleJudgement judge_module(const Module& module, const std::vector<Rule>& rules);

}  // namespace cuda_budget
