#include "steps/pipeline.hpp"

#include "analysis/causes.hpp"
#include "explain/explain.hpp"
#include "os/console.hpp"
#include "probe/investigate.hpp"

namespace cuda_budget {

Report assess(Measured measured, const Criteria& criteria, ProbeRunner& probes) {
  Judgement judgement = judge(measured, criteria);
  const Evidence evidence = investigate(measured, judgement, probes);
  return explain(std::move(measured), std::move(judgement), evidence);
}

bool environment_allows_lto_probe() {
  return switch_in_environment("CUDA_BUDGET_PROBE").value_or(true);
}

TextStyle style_for(const Roots& roots, bool colour) {
  // A source that is known only by its name, or a report from another machine, has no file here.
  const auto locate = [roots](const Location& location) {
    const Path file = roots.absolute(location);
    return is_file(file) ? Location{file.string(), location.line} : location;
  };
  return {locate, colour};
}

void print_findings(const Report& report) {
  print(Stream::error,
        findings_text(report.findings, style_for(report.roots, wants_colour(Stream::error)),
                      causes_in_full));
}

}  // namespace cuda_budget
