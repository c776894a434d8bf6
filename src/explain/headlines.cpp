#include "explain/headlines.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "compare/diff.hpp"
#include "explain/baseline_findings.hpp"
#include "explain/changes.hpp"
#include "explain/culprit_notes.hpp"
#include "explain/kernel_details.hpp"
#include "explain/kernel_notes.hpp"
#include "explain/warning_notes.hpp"
#include "explain/where_tables.hpp"
#include "names/names.hpp"
#include "stored/spelling.hpp"

namespace cuda_budget {
namespace {

std::string used_text(const Violation& violation) {
  if (violation.used) return amount_text(violation.resource, *violation.used);
  return violation.breach == Breach::unbounded ? "unbounded" : "not measured";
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

/// Gives " (78, most at k.cu:11)". The line tells apart the kernels that one library launches.
std::string brief_figure(const Violation& violation) {
  if (!violation.used) return {};
  if (!violation.culprits.empty())
    return formatted(" ({}, by {})", used_text(violation), largest_culprit(violation));
  const bool has_line = !violation.where.empty() && !violation.where.front().at.empty();
  return formatted(" ({}{})", used_text(violation),
                   has_line ? ", most at " + brief_place(violation.where.front().at.front()) : "");
}

}  // namespace

bool has_budget(const Violation& violation) {
  return violation.authority != Authority::toolchain || violation.rule.has_value();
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

}  // namespace cuda_budget
