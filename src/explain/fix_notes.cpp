#include "explain/fix_notes.hpp"

#include "explain/where_tables.hpp"
#include "source/kernel_source.hpp"

namespace cuda_budget {
namespace {

std::string change_text(const KernelCase& subject, const Fix& fix) {
  switch (fix.kind) {
    case FixKind::argument:
      return formatted("making argument {} {}", fix.argument.value_or(0), fix.change);
    case FixKind::flag:
      return "compiling this file with " + fix.change;
    case FixKind::without_flag:
      return "compiling this file without " + fix.change;
    case FixKind::lto:
      return fix.change + " for this file's target";
    case FixKind::attribute:
      break;
  }
  const std::string current =
      attribute_text(subject.inquiry.attributes.value_or(LaunchAttributes{}));
  return current.empty() ? fix.change : formatted("{} in place of {}", fix.change, current);
}

std::string outcome_text(const Violation& violation) {
  if (violation.resource == Resource::threads) return "launches";
  if (violation.resource == Resource::perf_warnings) return "settles that";
  if (violation.authority == Authority::toolchain) return "builds";
  return violation.authority == Authority::baseline ? "meets the baseline" : "meets the budget";
}

std::string figures_text(const KernelCase& subject, const Fix& fix) {
  Words figures;
  if (fix.registers) figures.push_back(counted(*fix.registers, "register"));
  if (fix.stack &&
      (fix.stack != subject.kernel.stack || subject.violation.resource == Resource::stack)) {
    figures.push_back(counted(*fix.stack, "byte") + " of stack");
  }
  if (fix.max_threads_per_block) {
    figures.push_back("largest block " + counted(*fix.max_threads_per_block, "thread"));
  }
  if (fix.occupancy && subject.violation.resource == Resource::occupancy) {
    figures.push_back("occupancy " + percent(*fix.occupancy));
  }
  if (fix.archs.size() > 1) {
    return formatted("On {}: {}. It was tried on {}", subject.module.arch.name(),
                     join(figures, "; "), join(fix.archs, " "));
  }
  return "That gives " + join(figures, "; ");
}

Note fix_note(const KernelCase& subject, const Fix& fix) {
  std::string text = formatted("tried{}: {} {}", fix.estimated ? " on the PTX" : "",
                               change_text(subject, fix), outcome_text(subject.violation));
  if (fix.spill_stores) {
    text += formatted(", and spills {}",
                      *fix.spill_stores == 0 ? "nothing" : counted(*fix.spill_stores, "byte"));
  }
  text += ".\n" + figures_text(subject, fix) + ".";
  if (fix.estimated) text += " In the source it may spill more or less.";
  if (fix.kind == FixKind::attribute && subject.kernel.name.ends_with('>')) {
    text += "\nThe template's other instances would get it too, and were not tried.";
  } else if (fix.kind == FixKind::flag) {
    text += "\nThe flag also reaches the file's other code.";
  }
  if (!fix.breaks.empty())
    text += formatted("\nIt would break the budget for {}.", join(fix.breaks, " and "));
  return fix.at ? Note{fix.at, text} : subject.at_kernel(text);
}

std::string_view failure_text(Ending ending) {
  if (ending == Ending::built) return "builds, but does not meet the limit";
  return ending == Ending::did_not_link ? "does not link" : "does not compile";
}

std::optional<std::string> why_no_fix(const KernelCase& subject) {
  const Inquiry& inquiry = subject.inquiry;
  Words reasons;
  const ArchLimits* limits = limits_of(subject.module.arch);
  if (limits != nullptr && inquiry.most_registers &&
      *inquiry.most_registers < limits->lowest_register_cap() &&
      inquiry.most_registers < subject.kernel.registers) {
    reasons.push_back(formatted("no cap can do it, since ptxas takes none below {} registers.",
                                limits->lowest_register_cap()));
  }
  for (const VainTrial& trial : inquiry.in_vain) {
    reasons.push_back(
        formatted("tried in vain: {} {}{}.", trial.change, failure_text(trial.ending),
                  trial.arch == subject.module.arch ? "" : " on " + trial.arch.name()));
  }
  if (inquiry.in_library && subject.violation.resource != Resource::stack) {
    reasons.emplace_back("The kernel itself is a library's, so no attribute was tried on it.");
  }
  if (reasons.empty()) return std::nullopt;
  if (reasons.front().starts_with('T')) reasons.front().front() = 't';
  return join(reasons, "\n");
}

std::string_view what_is_missing(const Violation& violation) {
  if (violation.where.empty())
    return violation.fixes.empty() ? "no source lines or fixes are shown"
                                   : "no source lines are shown";
  return violation.fixes.empty() ? "no fix is shown, and lines may be missing"
                                 : "some lines or fixes may be missing";
}

}  // namespace

std::vector<Note> fix_notes(const KernelCase& subject) {
  const Violation& violation = subject.violation;
  std::vector<Note> notes;
  for (const Fix& fix : violation.fixes) notes.push_back(fix_note(subject, fix));
  if (const auto reason = notes.empty() ? why_no_fix(subject) : std::nullopt)
    notes.push_back({{}, *reason});
  if (violation.obstacle) {
    notes.push_back({{},
                     formatted("{}, because {}", what_is_missing(violation),
                               obstacle_text(*violation.obstacle, subject.module.compiler))});
  }
  return notes;
}

}  // namespace cuda_budget
