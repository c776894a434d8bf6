#include "steps/accept.hpp"

#include "budget/baseline.hpp"
#include "format/json.hpp"
#include "os/console.hpp"
#include "steps/planned_build.hpp"
#include "steps/publish.hpp"

namespace cuda_budget {

bool accept_baselines(const Plan& plan) {
  return stopping_on_errors(plan, [&] {
    const std::vector<Rule> rules = rules_of(plan);
    ScratchRunner probes(probe_settings_of(plan));
    const Measured measured = measure_planned(plan, build_of(plan), probes);
    if (!measured.gaps.empty())
      fail("no baseline was written, because {}", measured.gaps.front().reason);
    for (const Rule& rule : rules) {
      if (!rule.baseline) continue;
      // CMake can depend on the file only once it exists. This makes it run again and see.
      if (!is_file(*rule.baseline)) write_atomically(plan.paths.state().baselines_marker(), "");
      rewrite_atomically(*rule.baseline, to_json(baseline_of(measured)));
      print(Stream::output,
            fmt::format("cuda-budget: {}: wrote {}\n", plan.name, rule.baseline->string()));
    }
    return true;
  });
}

}  // namespace cuda_budget
