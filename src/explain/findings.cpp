#include "explain/findings.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "compare/diff.hpp"
#include "explain/bank_details.hpp"
#include "explain/baseline_findings.hpp"
#include "explain/changes.hpp"
#include "explain/culprit_notes.hpp"
#include "explain/fix_notes.hpp"
#include "explain/headlines.hpp"
#include "explain/kernel_details.hpp"
#include "explain/kernel_notes.hpp"
#include "explain/launch_findings.hpp"
#include "explain/size_finding.hpp"
#include "explain/stranded_kernels.hpp"
#include "explain/warning_notes.hpp"
#include "explain/where_tables.hpp"
#include "names/names.hpp"
#include "probe/causes.hpp"
#include "stored/spelling.hpp"

namespace cuda_budget {
namespace {

void add_details(const Report& report, const Case& lead, const Inquiry& inquiry, Finding& finding) {
  const Violation& violation = *lead.violation;
  if (lead.kernel != nullptr) {
    // A table of lines is longer than one of functions, and must leave room for the fixes.
    constexpr std::size_t lines_shown = 5;
    const Resource resource = resource_behind(violation);
    const bool names_variables = resource == Resource::smem &&
                                 !lead.kernel->shared_variables.empty() &&
                                 !inquiry.spills_to_shared;
    finding.table = violation.where.empty() || names_variables
                        ? kernel_table(*lead.kernel, resource, rows_shown)
                        : where_table(violation.where, resource, lines_shown);
    finding.notes = kernel_notes({*lead.module, *lead.kernel, violation, inquiry});
  } else if (lead.module != nullptr && info(violation.resource).bank != nullptr) {
    finding.table = bank_table(report, *lead.module, violation.resource, rows_shown);
    finding.notes = bank_notes(report, *lead.module, violation.resource);
    for (const Fix& fix : violation.fixes) finding.notes.push_back(bank_fix_note(fix));
  }
  if (violation.reason) finding.notes.push_back({{}, *violation.reason});
}

/// Returns the line of the kernel or symbol. If the figure is not known, the code is not at fault.
std::optional<Location> place_in_code(const Report& report, const Case& lead,
                                      const Inquiry& inquiry) {
  const Violation& violation = *lead.violation;
  if (lead.module == nullptr || (violation.breach == Breach::not_measured && violation.rule))
    return std::nullopt;
  std::optional<Location> place;
  if (lead.kernel != nullptr) {
    const KernelCase subject{*lead.module, *lead.kernel, violation, inquiry};
    // In a library's kernel, the user's part is the functor that the rows point at.
    const WhereRow* row = inquiry.in_library ? subject.leading_row() : nullptr;
    place = row != nullptr && row->text ? subject.at_row(*row, "").at : subject.at_kernel("").at;
  } else if (info(violation.resource).bank != nullptr) {
    place = leading_symbol_place(report, *lead.module, violation.resource);
  }
  return place && place->line ? place : std::nullopt;
}

Finding finding_for(const Report& report, const Cause& cause, const Evidence& evidence,
                    bool detailed) {
  const Case& lead = cause.lead();
  const Violation& violation = *lead.violation;
  const auto found = evidence.inquiries.find(inquiry_key(violation));
  const Inquiry inquiry = found != evidence.inquiries.end() ? found->second : Inquiry{};
  Finding finding;
  finding.severity = violation.severity;
  finding.rule = violation.rule;
  finding.at = place_in_code(report, lead, inquiry);
  if (!finding.at) finding.at = violation.rule ? violation.rule : report.declared_at;
  finding.resource = violation.resource;
  finding.module = violation.module;
  finding.mangled = violation.mangled;
  std::set<Arch> archs;
  for (const Case& entry : cause.cases) {
    if (const auto arch = entry.violation->arch) archs.insert(*arch);
  }
  for (const Arch& arch : archs) finding.archs.push_back(arch.name());

  if (violation.breach == Breach::not_measured) {
    word_unmeasured(cause, finding);
  } else if (violation.breach == Breach::added) {
    word_newcomer(cause, finding);
  } else if (violation.resource == Resource::runs_on) {
    std::vector<const Violation*> on_each_gpu;
    for (const Case& entry : cause.cases) on_each_gpu.push_back(entry.violation);
    word_stranded_kernels(on_each_gpu, finding);
  } else if (violation.resource == Resource::launch_errors && lead.kernel != nullptr) {
    word_launch_errors({*lead.module, *lead.kernel, violation, inquiry}, finding);
  } else if (violation.resource == Resource::fatbin) {
    word_size_violation(report, violation, detailed, finding);
  } else {
    finding.headline = headline_of(lead);
    finding.summary = summary_of(report, lead, inquiry);
    if (const auto history = detailed ? kernel_history(report, lead) : std::nullopt) {
      finding.summary += "\n" + *history;
    }
    const bool may_not_spill =
        violation.breach == Breach::may_be_low && violation.resource == Resource::spills;
    if (detailed && !may_not_spill) add_details(report, lead, inquiry, finding);
    if (detailed && evidence.barred && !violation.obstacle) {
      finding.notes.push_back(
          {{},
           "some lines are missing, because " + obstacle_text(*evidence.barred, Compiler::nvcc)});
    }
  }
  if (const auto line = detailed ? since_previous_build(report, violation) : std::nullopt)
    finding.summary += "\n" + *line;
  if (inquiry.blame) add_culprits(violation, *inquiry.blame, evidence.blame_was_asked_for, finding);
  if (evidence.blame_was_asked_for)
    std::erase_if(finding.notes,
                  [](const Note& note) { return contains(note.text, "`cuda-budget fix "); });
  for (const std::string& line : other_cases(cause)) finding.summary += "\n" + line;
  finding.headline = report.target + ": " + finding.headline;
  return finding;
}

/// After a failure, the lines that follow the first are the toolchain's own.
Finding finding_of_warning(const Report& report, const Note& warning) {
  Finding finding;
  finding.severity = report.complete ? Severity::warning : Severity::error;
  finding.at = warning.at;
  const std::size_t end = report.complete ? std::string::npos : warning.text.find('\n');
  finding.headline = report.target + ": " + warning.text.substr(0, end);
  finding.quotes_toolchain = end != std::string::npos;
  if (finding.quotes_toolchain) finding.summary = warning.text.substr(end + 1);
  return finding;
}

void add_diagnoses(const std::vector<Finding>& diagnoses, std::vector<Finding>& findings) {
  for (const Finding& diagnosis : diagnoses) {
    const auto same = std::ranges::find_if(findings, [&](const Finding& each) {
      return each.resource == diagnosis.resource && each.mangled == diagnosis.mangled;
    });
    if (!diagnosis.resource) {
      findings.push_back(diagnosis);
    } else if (same != findings.end()) {
      same->notes.insert(same->notes.begin(), diagnosis.notes.begin(), diagnosis.notes.end());
    }
  }
}

}  // namespace

std::string early_verdict(const Measured& measured, const std::vector<Violation>& violations) {
  // Only a kernel takes long to explain. A bank's message comes at once, and starts with its place.
  const auto first = std::ranges::find_if(violations, [](const Violation& violation) {
    return violation.severity == Severity::error && violation.kernel;
  });
  if (first == violations.end()) return {};
  std::string name = first->kernel.value_or("");
  for (const Module& module : measured.modules) {
    const auto kernel =
        std::ranges::find(module.kernels, first->mangled.value_or(""), &Kernel::mangled);
    if (kernel != module.kernels.end()) name = kernel->whole_name.value_or(name);
  }
  const auto more =
      static_cast<Size>(std::ranges::count(violations, Severity::error, &Violation::severity) - 1);
  return formatted("{} fails on {} of {}{}; looking for the cause", measured.target,
                   info(first->resource).keyword, shortened(name),
                   more > 0 ? formatted(" and {} more", commas(more)) : "");
}

std::vector<Finding> findings_of(const Report& report, const Evidence& evidence) {
  std::vector<Finding> findings;
  bool toolkit_told = false;
  bool accepting_told = false;
  // A target that is over a limit cannot be built, and so cannot be accepted.
  const bool fails_a_limit = std::ranges::any_of(report.violations, [](const Violation& each) {
    return each.authority == Authority::budget && each.severity == Severity::error;
  });
  std::set<FigureKey> broken_down;
  std::set<const Kernel*> bounds_told;
  for (const Cause& cause : causes_of(report.modules, report.violations)) {
    const Violation& lead = *cause.lead().violation;
    // An ignored launch bound is told with the occupancy that it has cost.
    const Kernel* kernel = cause.lead().kernel;
    if (lead.resource == Resource::perf_warnings && !has_budget(lead) &&
        lead.severity == Severity::warning &&
        std::ranges::any_of(cause.cases,
                            [&](const Case& each) { return bounds_told.contains(each.kernel); }))
      continue;
    if (lead.resource == Resource::occupancy && kernel != nullptr &&
        has_only_an_ignored_bound(*kernel) && findings.size() < causes_in_full)
      bounds_told.insert(kernel);
    // A figure that fails both a limit and a baseline gets one breakdown.
    const bool is_first = broken_down.insert(lead.figure()).second;
    Finding finding =
        finding_for(report, cause, evidence, is_first && findings.size() < causes_with_details);
    const auto toolkit = report.history ? toolkit_change(*report.history) : std::nullopt;
    if (toolkit && lead.culprits.empty() && !std::exchange(toolkit_told, true)) {
      finding.notes.insert(finding.notes.begin(), {{}, *toolkit});
    }
    if ((lead.baseline || lead.breach == Breach::added) && lead.breach != Breach::may_be_low &&
        !std::exchange(accepting_told, true)) {
      finding.notes.push_back(
          {{},
           formatted("if the {} is intended, {}{} and commit the baseline.",
                     lead.baseline ? "growth" : "addition",
                     fails_a_limit ? "raise the limits that fail. Then " : "",
                     report.how_to_accept.empty() ? "accept it" : report.how_to_accept)});
    }
    findings.push_back(std::move(finding));
  }
  for (const Note& error : report.errors) {
    Finding& finding = *findings.emplace(findings.begin());
    finding.at = error.at;
    finding.headline = report.target + ": " + error.text;
  }
  add_diagnoses(evidence.diagnoses, findings);
  if (auto failed_link = out_of_reach_finding(report)) findings.push_back(std::move(*failed_link));
  for (const Note& warning : report.warnings)
    findings.push_back(finding_of_warning(report, warning));
  return findings;
}

}  // namespace cuda_budget
