#include "edits/candidate.hpp"

#include <algorithm>

#include "support/lists.hpp"

namespace cuda_budget {

LineUse EditScope::use_of(const Outline& file, TokenRange range) const {
  LineUse sum;
  // After a line marker, the last line can have a lower number than the first.
  const Location last = file.place_of(range.end - 1);
  for (auto line = lines.lower_bound(file.place_of(range.begin));
       range.begin < range.end && line != lines.end() && line->first <= last; ++line) {
    const LineUse& use = line->second;
    sum = {sum.instructions + use.instructions, sum.doubles + use.doubles, sum.share + use.share,
           sum.unrolled_share + use.unrolled_share, sum.indexing_share + use.indexing_share};
  }
  return sum;
}

std::vector<std::pair<const Outline*, const WrittenFunction*>> EditScope::functions() const {
  std::vector<std::pair<const Outline*, const WrittenFunction*>> found;
  for (const Outline* file : files) {
    for (const WrittenFunction& function : file->functions()) {
      if (use_of(*file, function.body).instructions > 0 ||
          called.contains(std::string(file->at(function.name))))
        found.emplace_back(file, &function);
    }
  }
  return found;
}

Candidates candidates_in(const EditScope& scope) {
  Candidates all;
  for (const auto kind : {less_unrolling, more_unrolling, other_inlining, restricted_pointers,
                          single_precision, narrow_indices, fast_math}) {
    for (Candidate& candidate : kind(scope)) {
      if (!candidate.changes.empty() &&
          std::ranges::find(all, candidate.changes, &Candidate::changes) == all.end())
        all.push_back(std::move(candidate));
    }
  }
  std::ranges::stable_sort(all, std::greater{}, &Candidate::promise);
  return all;
}

Effect effect_of(const CodeChanges& changes) {
  Effect effect = Effect::same;
  for (const CodeChange& change : changes) effect = std::max(effect, change.effect);
  return effect;
}

Words conditions_of(const CodeChanges& changes) {
  Words conditions;
  for (const CodeChange& change : changes) {
    if (!change.condition.empty()) add_once(conditions, change.condition);
  }
  return conditions;
}

std::string describe(const CodeChanges& changes) {
  constexpr std::size_t most_subjects = 4;
  Words actions;
  std::map<std::string, Words> subjects;
  for (const CodeChange& change : changes) {
    add_once(actions, change.action);
    if (!change.subject.empty()) add_once(subjects[change.action], change.subject);
  }
  for (std::string& action : actions) {
    if (const Words& own = subjects[action]; !own.empty())
      action += " " + list_some(own, most_subjects);
  }
  return join(actions, ", with ");
}

std::vector<Edit> edits_of(const CodeChanges& changes) {
  std::vector<Edit> edits;
  for (const CodeChange& change : changes) append(edits, change.edits);
  return edits;
}

std::string short_place(const Outline& file, std::size_t token) {
  return formatted("{}:{}", file.file().filename().string(), file.place_of(token).line.value_or(0));
}

bool are_compatible(const CodeChanges& first, const CodeChanges& second) {
  for (const Edit& a : edits_of(first)) {
    for (const Edit& b : edits_of(second)) {
      if (a.file == b.file && a.begin <= b.end && b.begin <= a.end) return false;
    }
  }
  return std::ranges::none_of(first,
                              [&](const CodeChange& change) { return is_among(change, second); });
}

}  // namespace cuda_budget
