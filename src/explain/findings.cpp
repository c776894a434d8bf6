#include "explain/findings.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "compare/diff.hpp"
#include "explain/bank_details.hpp"
#include "explain/baseline_findings.hpp"
#include "explain/changes.hpp"
#include "explain/culprit_notes.hpp"
#include "explain/fix_notes.hpp"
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

std::string used_text(const Violation& violation) {
  if (violation.used) return amount_text(violation.resource, *violation.used);
  return violation.breach == Breach::unbounded ? "unbounded" : "not measured";
}

bool has_budget(const Violation& violation) {
  return violation.authority != Authority::toolchain || violation.rule.has_value();
}

/// "10,560 bytes over budget", "at 95% of its budget".
std::string margin_text(const Violation& violation) {
  const double used = violation.used.value_or(0);
  const double limit = violation.limit.value_or(0);
  if (violation.breach == Breach::near) {
    return formatted("at {} of its budget", percent(std::floor(used * 100 / limit)));
  }
  if (violation.baseline) {
    return amount_with_unit(violation.resource, used - *violation.baseline) + " over the baseline";
  }
  const char* what = violation.resource == Resource::regs ? "its cap" : "the hardware limit";
  return formatted("{} over {}", amount_with_unit(violation.resource, std::max(used - limit, 0.0)),
                   has_budget(violation) ? "budget" : what);
}

std::string launch_headline(const Violation& violation, const std::string& kernel) {
  const std::string limit = amount_text(violation.resource, violation.limit.value_or(0));
  if (violation.baseline) return drop_headline(violation, kernel);
  if (violation.resource == Resource::occupancy) {
    return formatted("{} has {} occupancy, {} the {} asked for", kernel, used_text(violation),
                     violation.breach == Breach::near ? "close to" : "under", limit);
  }
  return formatted("{} {} launch with {} threads", kernel,
                   violation.breach == Breach::near ? "can only just" : "cannot", limit);
}

std::string headline_of(const Case& lead) {
  const Violation& violation = *lead.violation;
  const ResourceInfo& resource = info(violation.resource);
  if (!violation.kernel) {
    const bool named = lead.module != nullptr && !lead.module->part.is_own_link();
    return formatted("{}{} is {}", resource.noun, named ? " of " + to_text(lead.module->part) : "",
                     margin_text(violation));
  }
  const bool is_spelled_out = lead.kernel != nullptr && lead.kernel->whole_name;
  const std::string kernel = formatted(
      "kernel '{}'", shortened(is_spelled_out ? *lead.kernel->whole_name : *violation.kernel));
  if (violation.breach == Breach::unbounded) return kernel + " has an unbounded stack";
  if (violation.breach == Breach::may_be_low) {
    return kernel + (violation.resource == Resource::stack ? " may need more stack than is recorded"
                                                           : " may spill more than its code shows");
  }
  if (resource.at_least) return launch_headline(violation, kernel);
  if (violation.used && is_promoted_warning(violation)) {
    return formatted("{} has {}{}, which -Werror makes an error", kernel,
                     amount_with_unit(violation.resource, *violation.used),
                     resource.scale == Scale::bytes ? formatted(" of {}", resource.noun) : "");
  }
  if (violation.used && resource.scale == Scale::warnings) {
    return formatted("{} has {} from ptxas", kernel,
                     amount_with_unit(violation.resource, *violation.used));
  }
  if (!violation.used) return formatted("{} has too many {}", kernel, resource.noun);
  return formatted("{} is {}{}", kernel, margin_text(violation),
                   resource.scale == Scale::bytes ? formatted(" in {}", resource.noun) : "");
}

/// "72,000 used", "budget 61,440" and the like.
Words figures_of(const Violation& violation) {
  const Resource resource = violation.resource;
  const std::string limit = amount_text(resource, violation.limit.value_or(0));
  if (resource == Resource::occupancy && !violation.baseline) return {};
  if (resource == Resource::perf_warnings && !has_budget(violation)) return {};
  if (resource == Resource::threads && !violation.baseline) {
    return {"largest block " + used_text(violation), "asked for " + limit};
  }
  Words parts{violation.used ? used_text(violation) + (info(resource).at_least ? " now" : " used")
                             : used_text(violation)};
  if (violation.baseline) parts.push_back("baseline " + amount_text(resource, *violation.baseline));
  if (violation.limit && has_budget(violation) && violation.limit != violation.baseline) {
    parts.push_back((violation.baseline ? "tolerated " : "budget ") + limit);
  }
  if (violation.toolchain_limit && resource == Resource::regs) {
    parts.push_back("capped at " + commas(*violation.toolchain_limit));
  }
  if (violation.hardware_limit && !info(resource).at_least) {
    parts.push_back("hardware limit " + commas(*violation.hardware_limit));
  }
  return parts;
}

/// "24,000 more than the last passing build".
std::optional<std::string> module_history(const Report& report, const Module& module,
                                          Resource resource) {
  const ModuleChange* change = change_of(report.history, module);
  if (change == nullptr || change->change != Change::changed || !report.history) {
    return std::nullopt;
  }
  const auto figure = std::ranges::find(change->figures, resource, &FigureChange::resource);
  if (figure == change->figures.end() || !figure->before.value || !figure->after.value) {
    return std::nullopt;
  }
  const Size before = figure->before.value.value_or(0);
  const Size after = figure->after.value.value_or(0);
  return formatted("{} {} than the {}", commas(std::max(before, after) - std::min(before, after)),
                   after > before ? "more" : "less", to_text(report.history->before));
}

std::string summary_of(const Report& report, const Case& lead, const Inquiry& inquiry) {
  const Violation& violation = *lead.violation;
  const Resource resource = violation.resource;
  Words parts = figures_of(violation);
  if (lead.kernel != nullptr && resource == Resource::spills && lead.kernel->spill_stores_at_most) {
    parts.push_back("with no log of ptxas this is a lower bound, and the true figure is at most " +
                    commas(*lead.kernel->spill_stores_at_most));
  }
  if (lead.kernel != nullptr && resource == Resource::regs) {
    parts.push_back(describe_block(*lead.kernel));
  }
  if (lead.module != nullptr && lead.kernel == nullptr && !violation.baseline) {
    if (auto history = module_history(report, *lead.module, resource)) {
      parts.push_back(std::move(*history));
    }
  }
  Words lines;
  if (!parts.empty()) lines.push_back(join(parts, "; "));
  if (lead.kernel != nullptr && resource == Resource::occupancy &&
      violation.breach == Breach::over) {
    lines.push_back(describe_least_change({*lead.module, *lead.kernel, violation, inquiry}));
    return join(lines, "\n");
  }
  const bool bears_on_occupancy = resource == Resource::occupancy ||
                                  (resource == Resource::regs && !violation.toolchain_limit) ||
                                  resource == Resource::smem;
  if (lead.kernel != nullptr && lead.kernel->occupancy && bears_on_occupancy &&
      (lead.kernel->occupancy->next_percent || parts.empty())) {
    lines.push_back(describe_occupancy(*lead.kernel->occupancy));
  }
  return join(lines, "\n");
}

std::optional<std::string> kernel_history(const Report& report, const Case& lead) {
  const KernelChange* change =
      lead.kernel != nullptr ? change_of(report.history, *lead.module, *lead.kernel) : nullptr;
  if (change == nullptr || !report.history) return std::nullopt;
  if (change->was) {
    return formatted("since the {}, where it was '{}': {}", to_text(report.history->before),
                     shortened(*change->was),
                     change->figures.empty() ? "the same figures" : describe(*change));
  }
  return change->change == Change::added
             ? "new since the " + to_text(report.history->before)
             : formatted("since the {}: {}", to_text(report.history->before), describe(*change));
}

/// There is none if the build before is the last passing one, which the history tells of.
std::optional<std::string> since_previous_build(const Report& report, const Violation& violation) {
  if (!report.latest || report.latest->before.kind != Reference::Kind::previous)
    return std::nullopt;
  std::optional<std::string> line;
  const auto look_in = [&](const auto& entry) {
    const auto figure =
        std::ranges::find(entry.figures, resource_behind(violation), &FigureChange::resource);
    if (entry.module == violation.module && entry.change == Change::changed &&
        figure != entry.figures.end())
      line = "since the previous build: " + describe(*figure);
  };
  for (const KernelChange& kernel : report.latest->kernels) {
    if (kernel.mangled == violation.mangled) look_in(kernel);
  }
  if (!violation.kernel) std::ranges::for_each(report.latest->modules, look_in);
  return line;
}

/// Gives " (78, most at k.cu:11)". The line tells apart the kernels that one library launches.
std::string brief_figure(const Violation& violation) {
  if (!violation.used) return {};
  if (!violation.culprits.empty())
    return formatted(" ({}, by {})", used_text(violation), largest_culprit(violation));
  const bool has_line = !violation.where.empty() && !violation.where.front().at.empty();
  return formatted(" ({}{})", used_text(violation),
                   has_line ? ", most at " + brief_place(violation.where.front().at.front()) : "");
}

/// What the other cases add: figures that differ by architecture, and further kernels.
Words other_cases(const Cause& cause) {
  const Violation& lead = *cause.lead().violation;
  Words archs;
  Words kernels;
  bool figures_differ = false;
  std::set<std::optional<std::string>> seen{lead.mangled};
  for (const Case& other : cause.cases) {
    const Violation& violation = *other.violation;
    if (violation.mangled == lead.mangled && violation.arch) {
      add_once(archs, formatted("{} on {}", used_text(violation), violation.arch->name()));
      figures_differ |= violation.used != lead.used;
    } else if (seen.insert(violation.mangled).second) {
      kernels.push_back(shortened(violation.kernel.value_or("")) + brief_figure(violation));
    }
  }
  Words lines;
  if (figures_differ) lines.push_back(join(archs, "; "));
  if (!kernels.empty()) {
    lines.push_back(formatted("likewise {}: {}", counted(kernels.size(), "other kernel"),
                              list_some(kernels, 3)));
  }
  return lines;
}

void word_unmeasured(const Cause& cause, Finding& finding) {
  Words keywords;
  for (const Case& entry : cause.cases) {
    add_once(keywords, std::string(info(entry.violation->resource).keyword));
  }
  const Violation& lead = *cause.lead().violation;
  finding.headline =
      formatted("{} {} not measured{}", join(keywords, ", "), keywords.size() == 1 ? "was" : "were",
                lead.kernel ? formatted(" for kernel '{}'", shortened(*lead.kernel)) : "");
  finding.summary = lead.reason.value_or("") + ".";
}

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
