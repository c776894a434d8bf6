#include "steps/pipeline.hpp"

#include "analysis/causes.hpp"
#include "explain/explain.hpp"
#include "format/json.hpp"
#include "os/console.hpp"
#include "probe/investigate.hpp"
#include "support/error.hpp"

namespace cuda_budget {
namespace {

Snapshot read_baseline(const Path& file, const std::string& how_to_accept) {
  if (!is_file(file)) {
    fail("the baseline {} does not exist. To make it, {} and commit the file", file.string(),
         how_to_accept);
  }
  try {
    return parse_snapshot(read_file(file), file.string());
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::newer_format) throw;
    fail("{}. To write the baseline anew, {}", error.what(), how_to_accept);
  }
}

}  // namespace

Report assess(Measured measured, const Criteria& criteria, ProbeRunner& probes) {
  Judgement judgement = judge(measured, criteria);
  const Evidence evidence = investigate(measured, judgement, probes);
  return explain(std::move(measured), std::move(judgement), evidence);
}

std::map<Path, Snapshot> read_baselines(const std::vector<Rule>& rules,
                                        const std::string& how_to_accept) {
  std::map<Path, Snapshot> baselines;
  for (const Rule& rule : rules) {
    if (rule.baseline) baselines[*rule.baseline] = read_baseline(*rule.baseline, how_to_accept);
  }
  return baselines;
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
