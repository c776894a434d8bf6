#include "pipeline/pipeline.hpp"

#include <algorithm>

#include "diagnose/messages.hpp"
#include "explain/explain.hpp"
#include "explain/findings.hpp"
#include "os/console.hpp"
#include "os/system.hpp"
#include "probe/causes.hpp"
#include "probe/investigate.hpp"
#include "probe/launch_checks.hpp"
#include "probe/whole_names.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// Judging is a pure function, so this first finds out what only a probe can tell it. Long names
/// are spelled out only for a glob or a message, since that starts a program.
Judgement judge_with_probes(Measured& measured, const Criteria& criteria, ProbeRunner& probes) {
  prepare_for_globs(measured, criteria.rules, probes);
  name_warned_kernels(measured, criteria.rules, probes);
  count_warp_roles(measured, criteria.rules, probes);
  Judgement judgement = judge(measured, criteria);
  if (!judgement.violations.empty()) spell_out_long_names(measured.modules, probes);
  probes.announce_first(early_verdict(measured, judgement.violations));
  return judgement;
}

}  // namespace

void prepare_for_globs(Measured& measured, const std::vector<Rule>& rules, ProbeRunner& probes) {
  const std::string what = "long names";
  const bool has_failed = std::ranges::find(measured.gaps, what, &Gap::what) != measured.gaps.end();
  if (has_failed ||
      std::ranges::all_of(rules, [](const Rule& rule) { return rule.kernels.empty(); }))
    return;
  if (const Size lacking = spell_out_long_names(measured.modules, probes); lacking > 0) {
    measured.gaps.push_back(
        {GapKind::unreadable, what,
         formatted("KERNELS cannot be matched against {}, which c++filt did not demangle. It "
                   "comes with binutils, and must be on the PATH",
                   counted(lacking, "very long name"))});
  }
}

Report assess(Measured measured, const Criteria& criteria, ProbeRunner& probes,
              const Search& search) {
  Judgement judgement = judge_with_probes(measured, criteria, probes);
  std::vector<Finding> diagnoses = diagnose(measured, probes);
  Evidence evidence = investigate(measured, judgement, criteria, probes, search);
  evidence.diagnoses = std::move(diagnoses);
  return explain(std::move(measured), std::move(judgement), evidence);
}

TextStyle style_for(const Roots& roots, bool colour) {
  // A source that is known only by its name, or a report from another machine, has no file here.
  const auto locate = [roots](const Location& location) {
    const Path file = roots.absolute(location);
    return is_file(file) ? Location{file.string(), location.line} : location;
  };
  return {locate, colour, on_windows};
}

std::size_t width_for(Stream stream) {
  constexpr std::size_t narrowest = 60;
  return std::clamp(terminal_columns(stream).value_or(screen_width), narrowest, screen_width);
}

void print_findings(const Report& report) {
  std::vector<Finding> findings = report.findings;
  std::erase_if(findings, [](const Finding& finding) { return finding.quotes_toolchain; });
  TextStyle style = style_for(report.roots, wants_colour(Stream::error));
  style.width = width_for(Stream::error);
  style.terminal_columns = terminal_columns(Stream::error);
  const Words build = report.roots.build.empty() ? Words{} : Words{report.roots.build.string()};
  style.way_to_all = build.empty()
                         ? "run cuda-budget with --top 0"
                         : formatted("run `cuda-budget check {} --top 0`", as_arguments(build));
  print(Stream::error, findings_text(with_paths_in_advice(findings, build), style, causes_in_full));
}

}  // namespace cuda_budget
