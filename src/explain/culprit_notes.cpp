#include "explain/culprit_notes.hpp"

#include <algorithm>
#include <cmath>

#include "explain/where_tables.hpp"
#include "names/short_names.hpp"
#include "stored/spelling.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

using StepCulprits = std::vector<const Culprit*>;

std::string short_hash(const std::string& commit) { return commit.substr(0, 10); }

/// The largest comes first.
std::vector<StepCulprits> steps_of(const Violation& violation) {
  std::vector<StepCulprits> steps;
  for (const Culprit& culprit : violation.culprits) {
    if (steps.empty() || steps.back().front()->step != culprit.step) steps.emplace_back();
    steps.back().push_back(&culprit);
  }
  std::ranges::stable_sort(steps, std::greater{}, [](const StepCulprits& step) {
    return std::abs(step.front()->after.value_or(0) - step.front()->before.value_or(0));
  });
  return steps;
}

std::string flag_text(const Culprit& flag) {
  if (flag.added.empty()) return "dropping " + flag.removed;
  if (flag.removed.empty()) return "adding " + flag.added;
  return formatted("changing {} to {}", flag.removed, flag.added);
}

std::string change_text(const StepCulprits& step) {
  const Culprit& first = *step.front();
  if (first.kind == CulpritKind::toolkit)
    return formatted("going from CUDA {} to {}", first.removed, first.added);
  Words parts;
  Words authors;
  for (const Culprit* culprit : step) {
    if (culprit->kind == CulpritKind::flag) parts.push_back(flag_text(*culprit));
    if (const auto& at = culprit->at) parts.push_back(to_text(*at));
    add_once(authors,
             culprit->commit ? "commit " + short_hash(culprit->commit.value_or("")) : "your edit");
  }
  if (first.kind == CulpritKind::flag) return join(parts, " and ");
  if (parts.empty()) return first.commit ? authors.front() : "your uncommitted edits";
  return formatted("{} at {}", join(authors, " and "),
                   parts.size() == 2 ? join(parts, " and ") : list_some(parts, 1));
}

std::string effect_text(const Violation& violation, const Culprit& culprit) {
  const Resource resource = violation.resource;
  if (culprit.adds_kernel) return "brought in the kernel";
  if (!culprit.after)
    return resource == Resource::stack ? "made the stack unbounded" : "made the link overflow";
  return formatted(
      "took {} {}to {}",
      resource == Resource::regs ? "it" : formatted("the {}", info(resource).noun),
      culprit.before ? formatted("from {} ", amount_text(resource, *culprit.before)) : "",
      amount_with_unit(resource, *culprit.after));
}

std::string hunk_text(const Culprit& culprit) {
  constexpr std::size_t most_lines = 3;
  constexpr std::size_t longest = 110;
  std::string text;
  const auto add = [&](char sign, const std::string& lines) {
    std::size_t count = 0;
    for (const std::string_view line : split(lines, '\n')) {
      if (trim(line).empty() || ++count > most_lines) continue;
      text +=
          formatted("\n{} {}", sign, without_middle(replace_all(trim(line), "\t", " "), longest));
    }
    if (count > most_lines) text += formatted("\n{} ...", sign);
  };
  add('-', culprit.removed);
  add('+', culprit.added);
  return text;
}

Note hunk_note(const Violation& violation, const StepCulprits& step, const Culprit& culprit) {
  std::string text = culprit.commit ? formatted("commit {} (\"{}\")", short_hash(*culprit.commit),
                                                cut_to(culprit.subject, 60))
                                    : "this uncommitted edit";
  if (&culprit != step.front()) {
    text += " is needed for that too.";
  } else {
    text += formatted(
        " {}{}.", effect_text(violation, culprit),
        step.size() > 1 ? formatted(", in {} together", counted(step.size(), "hunk")) : "");
    if (culprit.alone)
      text += formatted(" Without the rest of it, that is {}.",
                        amount_text(violation.resource, *culprit.alone));
  }
  return {culprit.at, text + hunk_text(culprit), {}, Topic::cause};
}

std::string why_no_culprit(const Violation& violation, const Blame& blame) {
  switch (blame.end) {
    case SearchEnd::no_growth:
      return formatted("with today's command, the sources of commit {} give no better figure.{}",
                       short_hash(blame.since),
                       violation.before && violation.before != violation.used
                           ? "\nSo the cause is not in the files that Git tracks. A generated or "
                             "installed header may have changed."
                           : "");
    case SearchEnd::shallow:
      return formatted(
          "this shallow clone ends at commit {}, whose sources give no better figure.\nFetch its "
          "history with `git fetch --unshallow`, or give the checkout `fetch-depth: 0`.",
          short_hash(blame.since));
    case SearchEnd::nothing_builds:
      return "no earlier version of the sources that was tried builds with today's command.";
    case SearchEnd::no_history:
      return "no commit was looked for, since Git does not track these sources.";
    case SearchEnd::stopped:
      return "the search for the change stopped, because " +
             (blame.obstacle ? obstacle_text(*blame.obstacle, Compiler::nvcc)
                             : blame.problem + ".");
    case SearchEnd::unfinished:
    case SearchEnd::done:
      break;
  }
  return "the growth was not traced to one commit.";
}

}  // namespace

std::string largest_culprit(const Violation& violation) {
  return violation.culprits.empty() ? "" : change_text(steps_of(violation).front());
}

void add_culprits(const Violation& violation, const Blame& blame, bool is_asked_for,
                  Finding& finding) {
  constexpr std::size_t most_hunks = 3;
  Words lines;
  std::vector<Note> notes;
  for (const StepCulprits& step : steps_of(violation)) {
    lines.push_back(change_text(step) + " " + effect_text(violation, *step.front()));
    for (std::size_t i = 0; i < std::min(step.size(), most_hunks); ++i) {
      if (step[i]->at) notes.push_back(hunk_note(violation, step, *step[i]));
    }
    Words others;
    for (std::size_t i = most_hunks; i < step.size() && step[i]->at; ++i)
      others.push_back(to_text(step[i]->at));
    if (!others.empty())
      notes.push_back({{},
                       formatted("its other hunks, which it may need only to compile, are at {}.",
                                 list_some(others, 4))});
  }
  const bool has_culprit = !lines.empty();
  const bool has_grown = violation.before && violation.before != violation.used;
  if (has_culprit && blame.end == SearchEnd::no_growth && notes.empty()) {
    notes.push_back(
        {{},
         formatted("with today's command, the sources of commit {} give the same figure.",
                   short_hash(blame.since))});
  }
  if (blame.end == SearchEnd::unfinished && !is_asked_for) {
    notes.push_back({{}, "`cuda-budget blame BUILD_FOLDER` searches further for the change."});
  } else if (!has_culprit && (is_asked_for || (has_grown && blame.end == SearchEnd::shallow))) {
    notes.push_back({{}, why_no_culprit(violation, blame)});
  }
  if (!has_culprit && !blame.untried_flags.empty() && (has_grown || is_asked_for)) {
    notes.push_back({{},
                     formatted("these flags have changed, in a way that could not be tried: {}.",
                               list_some(blame.untried_flags, 5))});
  }
  if (has_culprit) finding.summary = join(lines, "\n") + "\n" + finding.summary;
  finding.notes.insert(finding.notes.begin(), notes.begin(), notes.end());
}

}  // namespace cuda_budget
