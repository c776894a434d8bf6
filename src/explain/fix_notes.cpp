#include "explain/fix_notes.hpp"

#include "explain/where_tables.hpp"
#include "names/short_names.hpp"
#include "probe/causes.hpp"
#include "source/kernel_source.hpp"
#include "source/patch.hpp"
#include "stored/spelling.hpp"
#include "support/lists.hpp"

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
    case FixKind::edit:
      return fix.change;
    case FixKind::attribute:
      break;
  }
  const std::string current =
      attribute_text(subject.inquiry.attributes.value_or(LaunchAttributes{}));
  return current.empty() || !fix.patch.empty()
             ? fix.change
             : formatted("{} in place of {}", fix.change, current);
}

std::string outcome_text(const Violation& violation) {
  if (violation.resource == Resource::threads) return "launches";
  if (violation.resource == Resource::perf_warnings) return "settles that";
  if (violation.authority == Authority::toolchain) return "builds";
  return violation.authority == Authority::baseline ? "meets the baseline" : "meets the budget";
}

/// Gives "48 to 31", or "48" for a figure that stays.
template <class Number, class Spell>
std::string from_to(const std::optional<Number>& before, const Number& after, Spell spell) {
  return before && *before != after ? spell(*before) + " to " + spell(after) : spell(after);
}

std::string price_text(const KernelCase& subject, const Fix& fix) {
  const Price before = fix.before.value_or(Price{});
  const Price& after = fix.after;
  Words figures;
  const auto add = [&](const char* noun, std::optional<Size> Price::* figure, const char* unit,
                       bool is_always_told) {
    if (const auto& now = after.*figure; now && (is_always_told || before.*figure != now))
      figures.push_back(formatted("{} {}{}", noun, from_to(before.*figure, *now, commas), unit));
  };
  add("registers", &Price::registers, "", true);
  add("spills", &Price::spill_stores, " bytes", true);
  add("stack", &Price::stack, " bytes", false);
  add("shared memory", &Price::shared, " bytes", false);
  if (after.occupancy)
    figures.push_back("occupancy " + from_to(before.occupancy, *after.occupancy, percent));
  add("largest block", &Price::max_threads_per_block, "", false);
  add("code", &Price::code, " bytes", true);
  constexpr std::size_t most_in_a_line = 4;
  std::string text =
      formatted("On {}: {}", subject.module.arch.name(), figures.empty() ? "" : figures.front());
  for (std::size_t i = 1; i < figures.size(); ++i)
    text += (i == most_in_a_line ? ";\n" : "; ") + figures[i];
  return text + ".";
}

/// Returns the first few lines that the patch removes and adds. An insertion is shown with the line
/// that it goes in front of.
std::string changed_lines_text(const Fix& fix) {
  constexpr std::size_t most_lines = 6;
  constexpr std::size_t longest = 110;
  Words lines;
  const auto add = [&](const char* sign, const std::string& text) {
    for (const std::string_view line : split(text, '\n')) {
      if (!trim(line).empty())
        lines.push_back(sign + without_middle(replace_all(trim(line), "\t", " "), longest));
    }
  };
  for (const ChangedLines& change : changes_in(fix.patch)) {
    add("- ", change.before);
    add("+ ", change.after);
    if (change.before.empty()) add("| ", change.following);
  }
  if (lines.size() > most_lines) {
    lines[most_lines - 1] =
        formatted("and {}", counted(lines.size() - most_lines + 1, "more line"));
    lines.resize(most_lines);
  }
  return lines.empty() ? "" : "\n" + join(lines, "\n");
}

std::string effect_text(const Fix& fix) {
  if (!fix.effect) return {};
  if (fix.effect == Effect::changes_results) return "\nResults may change.";
  // Other code around a sum of products can make the compiler fuse another of them.
  const bool may_round = fix.kind == FixKind::edit && !fix.constant;
  return formatted("\nResults stay the same{}{}.",
                   fix.conditions.empty() ? "" : " if " + join(fix.conditions, ", and if "),
                   may_round ? ", up to the rounding of fused multiply-adds" : "");
}

std::string breaks_text(const Fix& fix) {
  return fix.breaks.empty()
             ? ""
             : formatted("\nIt would break the budget for {}.", list_some(fix.breaks, 3));
}

Note fix_note(const KernelCase& subject, const Fix& fix) {
  const Violation& violation = subject.violation;
  std::string text = formatted("tried{}: {} {}", fix.estimated ? " on the PTX" : "",
                               change_text(subject, fix), outcome_text(violation));
  if (const auto& spills = fix.after.spill_stores)
    text += formatted(", and spills {}", *spills == 0 ? "nothing" : counted(*spills, "byte"));
  text += "." + changed_lines_text(fix) + "\n" + price_text(subject, fix) + effect_text(fix);
  if (fix.archs.size() > 1) text += formatted(" It was tried on {}.", join(fix.archs, " "));
  if (fix.estimated) text += " In the source it may spill more or less.";
  if (fix.judged_alone) text += " Other kernels that it reaches were not tried.";
  if (fix.is_trade) {
    text += "\nThis is a trade.";
    if (violation.authority == Authority::budget && violation.used)
      text += formatted(" The plain alternative is to set the budget to {}.",
                        amount_with_unit(violation.resource, *violation.used));
  }
  text += breaks_text(fix);
  return {fix.at ? fix.at : subject.at_kernel("").at, text, {}, Topic::fix};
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
  if (inquiry.closest) {
    const Resource resource = resource_behind(subject.violation);
    reasons.push_back(
        formatted("Of {} that were tried, {} came closest, with {}.",
                  counted(inquiry.edits_tried, "edit"), inquiry.closest->first,
                  amount_with_unit(resource, static_cast<double>(inquiry.closest->second))));
  }
  if (inquiry.in_library && subject.violation.resource != Resource::stack) {
    reasons.emplace_back("The kernel itself is a library's, so no attribute was tried on it.");
  }
  if (reasons.empty()) return std::nullopt;
  reasons.front().replace(0, 1, lower(reasons.front().substr(0, 1)));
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
  const bool has_patch = !violation.fixes.empty() && !violation.fixes.front().patch.empty() &&
                         !violation.fixes.front().is_trade;
  if (!subject.inquiry.was_searched &&
      (subject.inquiry.edits_tried > 0 || subject.inquiry.lacked_time)) {
    notes.push_back(
        {{},
         has_patch
             ? "`cuda-budget fix BUILD_FOLDER` shows all fixes, and with --apply it makes the best."
             : "`cuda-budget fix BUILD_FOLDER` tries more edits."});
  }
  if (violation.obstacle) {
    notes.push_back({{},
                     formatted("{}, because {}", what_is_missing(violation),
                               obstacle_text(*violation.obstacle, subject.module.compiler))});
  }
  return notes;
}

Note bank_fix_note(const Fix& fix) {
  return {{},
          formatted("tried: {} leaves {} in the bank.{}{}{}", fix.change,
                    counted(fix.constant.value_or(0), "byte"), changed_lines_text(fix),
                    effect_text(fix), breaks_text(fix))};
}

}  // namespace cuda_budget
