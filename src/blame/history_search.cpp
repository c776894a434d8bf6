#include "blame/history_search.hpp"

#include <algorithm>

#include "blame/flag_search.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

std::set<Path> files_read_by(const Meter& meter) {
  std::set<Path> files;
  for (const Meter::Source& source : meter.sources())
    files.insert(source.read.begin(), source.read.end());
  return files;
}

Path generated_folder(const Roots& roots) {
  return roots.build.empty() || roots.source.is_within(roots.build) ? Path()
                                                                    : real_path(roots.build);
}

/// Hunks that add or remove one name, as those of a renaming do, may build only together.
std::vector<Subset> families_of(const std::vector<Hunk>& hunks) {
  std::map<std::string, Subset> by_name;
  for (std::size_t i = 0; i < hunks.size(); ++i) {
    for (const std::string& name : changed_names(hunks[i])) by_name[name].push_back(i);
  }
  std::vector<Subset> families;
  for (const auto& [name, family] : by_name) {
    if (family.size() > 1 && !is_among(family, families)) families.push_back(family);
  }
  std::ranges::stable_sort(families, std::greater{}, &Subset::size);
  return families;
}

std::string shown_lines(const Words& lines) {
  constexpr std::size_t most_lines = 40;
  std::string text;
  for (std::size_t i = 0; i < std::min(lines.size(), most_lines); ++i) text += lines[i];
  return text;
}

}  // namespace

HistorySearch::HistorySearch(const Regression& regression, Meter& meter, const Git& git,
                             std::string head, std::function<bool()> may_go_on)
    : regression_(&regression),
      meter_(&meter),
      versions_(git, files_read_by(meter), generated_folder(regression.measured->roots)),
      head_(std::move(head)),
      may_go_on_(std::move(may_go_on)) {}

/// Today's command names today's source, which may not have existed, or not under that name.
Variant HistorySearch::variant_of(FileTexts version) {
  for (const Meter::Source& source : meter_->sources()) {
    const Path file = real_path(source.compile->source);
    if (!version.contains(file) || version.at(file)) continue;
    const std::vector<Path>& names = versions_.earlier_names(file);
    const auto name = std::ranges::find_if(
        names, [&](const Path& each) { return text_in(version, each).has_value(); });
    version[file] = name == names.end() ? "" : formatted("#include \"{}\"\n", name->string());
  }
  return {.files = std::move(version)};
}

Reading HistorySearch::read(const FileTexts& version) {
  const auto differs = [&](const Meter::Source& source) {
    return std::ranges::any_of(
        version, [&](const auto& entry) { return source.read.contains(entry.first); });
  };
  if (std::ranges::any_of(meter_->sources(), differs) && !may_go_on_())
    return {Reading::Kind::not_run};
  return meter_->read(variant_of(version), differs);
}

const Reading& HistorySearch::read_commit(const std::string& commit) {
  if (const auto known = readings_.find(commit); known != readings_.end()) return known->second;
  return readings_[commit] = read(versions_.at(commit));
}

bool HistorySearch::is_head_good() {
  const std::optional<double> badness = meter_->badness(read_commit(head_));
  return badness && *badness <= meter_->limit();
}

Bisection HistorySearch::bisection_of(const Words& line) {
  const std::set<std::string> touching = versions_.touching(line);
  std::vector<bool> likely;
  for (const std::string& commit : line)
    likely.push_back(commit.empty() || touching.contains(commit));
  return {std::move(likely),
          [this, line](std::size_t i) { return meter_->badness(read_commit(line[i])); },
          may_go_on_};
}

std::vector<HistorySearch::Growth> HistorySearch::growth_along(const Words& line,
                                                               Bisection& bisection,
                                                               std::size_t first) {
  // Any growth at all passes a baseline, so the step that does is not special.
  const bool has_limit = regression_->violation->authority != Authority::baseline;
  std::vector<Growth> all;
  for (const Step& step :
       bisection.steps_from(first, has_limit ? std::optional(meter_->limit()) : std::nullopt)) {
    const Growth growth{{line.begin() + static_cast<std::ptrdiff_t>(step.first),
                         line.begin() + static_cast<std::ptrdiff_t>(step.last) + 1}};
    const auto was_cut_short = [&](const std::string& commit) {
      return readings_.contains(commit) && readings_.at(commit).kind == Reading::Kind::not_run;
    };
    if (std::ranges::any_of(growth.commits, was_cut_short)) continue;
    const std::vector<Growth> merged = growth_behind_merge(growth);
    append(all, merged.empty() ? std::vector{growth} : merged);
  }
  return all;
}

/// There is none if the growth came of the merge itself, and not of a branch that it brought in.
std::vector<HistorySearch::Growth> HistorySearch::growth_behind_merge(const Growth& growth) {
  if (growth.last().empty()) return {};
  const Git& git = versions_.git();
  const std::string& own_parent = growth.commits.at(growth.commits.size() - 2);
  for (const std::string& parent : git.parents_of(growth.last())) {
    const auto fork = parent == own_parent ? std::nullopt : git.common_ancestor(parent, own_parent);
    if (!fork || fork == parent || !meter_->badness(read_commit(parent))) continue;
    const Words line = git.line_between(*fork, parent);
    Bisection bisection = bisection_of(line);
    const std::size_t first = bisection.first_that_builds(meter_->limit());
    const auto grown = [&](const std::string& from, const std::string& to) {
      return meter_->badness(read_commit(to)).value_or(0) -
             meter_->badness(read_commit(from)).value_or(0);
    };
    if (2 * grown(line[first], parent) >= grown(growth.first(), growth.last()))
      return growth_along(line, bisection, first);
  }
  return {};
}

/// There are none if the search was cut short.
std::vector<Hunk> HistorySearch::least_hunks(const Growth& growth, const Changes& changes,
                                             Reading& alone) {
  constexpr std::size_t most_trials = 200;
  const std::set<Path> files = meter_->files_read_in(variant_of(versions_.at(growth.last())));
  std::vector<Hunk> hunks = changes.hunks;
  std::erase_if(hunks,
                [&](const Hunk& hunk) { return !files.contains(changes.files[hunk.file].path); });
  std::size_t trials = 0;
  const auto run = [&](const std::vector<Hunk>& some) {
    if (++trials > most_trials) return SubsetTrial::not_run;
    Reading reading = read(with_hunks(versions_.at(growth.first()), changes, some));
    const SubsetTrial trial =
        trial_of(*meter_, read_commit(growth.first()), read_commit(growth.last()), reading);
    if (trial == SubsetTrial::has_effect) alone = std::move(reading);
    return trial;
  };
  const auto chosen = [&](const Subset& some) {
    std::vector<Hunk> own;
    for (const std::size_t i : some) own.push_back(hunks[i]);
    return own;
  };
  std::vector<Hunk> least = chosen(
      least_subset(
          hunks.size(), [&](const Subset& some) { return run(chosen(some)); }, families_of(hunks))
          .value_or(Subset{}));
  return least_lines(std::move(least), run);
}

/// Where commits do not build, only their text can tell which of them made a hunk.
std::string HistorySearch::commit_of(const Hunk& hunk, const ChangedFile& file,
                                     const Growth& growth) {
  const std::string lines = join(hunk.added.empty() ? hunk.removed : hunk.added, "");
  const auto copies_in = [&](const std::string& commit) {
    const FileTexts& version = versions_.at(commit);
    const std::string text =
        text_in(version, file.path).value_or(text_in(version, file.was).value_or(""));
    return (text.size() - replace_all(text, lines, "").size()) / lines.size();
  };
  auto commit = growth.commits.end() - 1;
  while (commit - 1 != growth.commits.begin() && copies_in(*(commit - 1)) == copies_in(*commit))
    --commit;
  return *commit;
}

void HistorySearch::add_culprits(const Growth& growth, Blame& blame) {
  const Git& git = versions_.git();
  const Reading& before = read_commit(growth.first());
  Reading alone = read_commit(growth.last());
  Culprit whole{.step = blame.culprits.empty() ? 1 : blame.culprits.back().step + 1,
                .before = before.amount,
                .after = alone.amount,
                .adds_kernel = before.kind == Reading::Kind::no_kernel};
  const auto add = [&](Culprit culprit, const std::string& commit) {
    culprit.kind = commit.empty() ? CulpritKind::uncommitted : CulpritKind::commit;
    if (!commit.empty()) culprit.commit = commit;
    if (!commit.empty()) culprit.subject = git.subject_of(commit);
    blame.culprits.push_back(std::move(culprit));
  };
  const Changes changes =
      changes_between(versions_.at(growth.first()), versions_.at(growth.last()), git);
  const std::vector<Hunk> hunks = least_hunks(growth, changes, alone);
  if (hunks.empty()) {
    if (growth.commits.size() == 2) add(whole, growth.last());
    return;
  }
  if (alone.amount != whole.after) whole.alone = alone.amount;
  const Changes later = changes_between(versions_.at(growth.last()), {}, git);
  const Roots& roots = regression_->measured->roots;
  for (const Hunk& hunk : hunks) {
    const ChangedFile& file = changes.files[hunk.file];
    const auto [path, line] = place_after(later, file.path, hunk.new_line);
    Culprit culprit = whole;
    culprit.at = Roots{real_path(roots.source), {}}.stored(Location{path.string(), line + 1});
    culprit.removed = shown_lines(hunk.removed);
    culprit.added = shown_lines(hunk.added);
    add(std::move(culprit), commit_of(hunk, file, growth));
  }
}

SearchEnd HistorySearch::search_since(const std::string& commit, Blame& blame) {
  const Git& git = versions_.git();
  Words line = git.line_between(commit, head_);
  line.emplace_back();
  Bisection bisection = bisection_of(line);
  const double limit = meter_->limit();
  const std::size_t first =
      commit.empty() ? bisection.look_back(limit) : bisection.first_that_builds(limit);
  const std::vector<Growth> steps = growth_along(line, bisection, first);
  for (const Growth& growth : steps) add_culprits(growth, blame);
  if (!steps.empty()) {
    blame.earlier = variant_of(versions_.at(steps.front().first()));
    blame.earlier_kernel = read_commit(steps.front().first()).kernel;
    return SearchEnd::done;
  }
  const auto oldest = std::ranges::find_if(line, [&](const std::string& each) {
    return readings_.contains(each) && meter_->badness(readings_.at(each));
  });
  if (oldest == line.end() || oldest->empty()) return SearchEnd::nothing_builds;
  blame.since = *oldest;
  const bool is_cut_off = git.parents_of(*oldest).empty() && git.is_shallow();
  return is_cut_off ? SearchEnd::shallow : SearchEnd::no_growth;
}

}  // namespace cuda_budget
