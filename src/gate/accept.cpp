#include "gate/accept.hpp"

#include "gate/baseline_files.hpp"
#include "gate/check.hpp"
#include "gate/planned_build.hpp"
#include "gate/publish.hpp"
#include "os/console.hpp"

namespace cuda_budget {

bool accept_baselines(const Plan& plan) {
  const bool written = stopping_on_errors(plan, Severity::error, [&] {
    const std::vector<Rule> rules = rules_of(plan);
    ScratchRunner probes(probe_settings_of(plan));
    const Measured measured = figures_of_built(plan, probes).measured;
    if (measured.modules.empty() && measured.gaps.empty() && plan.coverage != Coverage::required)
      return true;
    print(Stream::output, write_baselines(measured, rules));
    return true;
  });
  // The stored report still speaks of the old baseline. A limit that fails is the next build's to
  // stop.
  if (written) check_by_rule(plan);
  return written;
}

}  // namespace cuda_budget
