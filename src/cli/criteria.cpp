#include "cli/criteria.hpp"

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/narrowing.hpp"
#include "cli/output.hpp"
#include "explain/findings.hpp"
#include "gate/baseline_files.hpp"
#include "inputs/rule_file.hpp"
#include "os/console.hpp"
#include "pipeline/pipeline.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

bool names_a_baseline(const Criteria& criteria) {
  return std::ranges::any_of(criteria.rules,
                             [](const Rule& rule) { return rule.baseline.has_value(); });
}

}  // namespace

GivenRules rules_for(const Request& request, const std::vector<Words>& calls) {
  GivenRules given{{}, !calls.empty() || !request.rule_file.empty()};
  std::optional<Path> file = given.are_explicit ? std::nullopt : find_rule_file(current_folder());
  if (!request.rule_file.empty()) file = resolve(request.rule_file);
  std::vector<Rule>& rules = given.criteria.rules;
  if (file) rules = parse_rule_file(read_file(*file), *file);
  for (const Words& call : calls) rules.push_back(parse_rule(call));
  if (request.accepts && !names_a_baseline(given.criteria)) fail("--accept needs --baseline");
  return given;
}

Measured narrowed_for_rules(Measured measured, const Request& request,
                            const std::vector<Words>& calls) {
  if (calls.empty() && measured.complete && (!request.archs.empty() || !request.kernels.empty()))
    measured.modules = narrowed(std::move(measured.modules), filter_of(request), measured.target);
  return measured;
}

Report failed_if_empty(Report report, const Request& request) {
  if (!report.modules.empty() || report.verdict == Verdict::fail) return report;
  report.verdict = Verdict::fail;
  report.errors.push_back({{},
                           "nothing was checked, because no device code was seen in " +
                               join(request.inputs.paths, ", ")});
  report.findings = findings_of(report, {});
  return report;
}

Report judged(Measured measured, Criteria& criteria, const Request& request, ProbeRunner& probes) {
  for (Rule& rule : criteria.rules) {
    if (rule.at) rule.at = measured.roots.stored(*rule.at);
  }
  if (measured.modules.empty() && measured.gaps.empty() && measured.complete)
    measured.gaps.push_back({GapKind::no_device_code, measured.target, "no device code seen"});
  if (request.accepts) {
    // Any other format makes standard output a document for another program.
    print(request.format == OutputFormat::text ? Stream::output : Stream::error,
          write_baselines(measured, criteria.rules));
  }
  if (measured.complete)
    criteria.baselines = read_baselines(criteria.rules, criteria.baselines.how_to_accept);
  return assess(std::move(measured), criteria, probes, request.inputs.search);
}

int show_check(const Request& request, const Report& report, const Criteria& criteria) {
  const auto& unreadable = criteria.baselines.unreadable;
  Sections sections = request.format == OutputFormat::markdown
                          ? overview_sections(report, request.view)
                          : Sections{};
  if (names_a_baseline(criteria) && unreadable.empty() && report.history &&
      (!report.history->modules.empty() || !report.history->kernels.empty() ||
       report.history->size)) {
    append(sections, diff_sections(*report.history, request.view));
  }
  if (unreadable.empty()) {
    write_report(request, report, sections, summary_line(report));
    return report.verdict == Verdict::fail ? exit_violation : exit_ok;
  }
  const bool says_more = request.format != OutputFormat::text || !report.violations.empty() ||
                         !request.markdown_file.empty() || !request.sarif_file.empty();
  if (says_more) write_report(request, report, sections, "");
  print_error(unreadable.begin()->second);
  return exit_bad_input;
}

}  // namespace cuda_budget
