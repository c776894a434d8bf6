#include "blame/blame.hpp"

#include <algorithm>

#include "blame/flag_search.hpp"
#include "blame/history_search.hpp"
#include "stored/spelling.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

std::optional<Git> repository_of(const Regression& regression, const Meter& meter,
                                 Network network) {
  const Roots& roots = regression.measured->roots;
  const Path source = meter.sources().front().compile->source.parent_path();
  auto top = work_tree_of(real_path(roots.build.empty() ? source : roots.source));
  if (!top) top = work_tree_of(real_path(source));
  return top ? std::optional(Git(*top, network)) : std::nullopt;
}

/// A branch is compared with where it left the revision, as a pull request is with its base.
std::string start_named(const std::string& revision, const Git& git, const std::string& head) {
  const auto commit = git.commit_named(revision);
  if (const auto start = commit ? git.common_ancestor(*commit, head) : std::nullopt) return *start;
  if (git.is_shallow()) {
    fail(
        "this shallow clone does not reach back to {}. Fetch its history with `git fetch "
        "--unshallow`, or give the checkout `fetch-depth: 0`",
        revision);
  }
  if (commit) fail("{} has no ancestor in common with HEAD", revision);
  fail("--since: {} names no commit in {}", revision, git.top().string());
}

/// Returns the commits to search from, best first.
Words default_starts(const Past& past, const Git& git, const std::string& head) {
  Words starts;
  if (const auto commit = git.commit_named(past.last_pass != nullptr ? past.last_pass->commit : ""))
    add_once(starts, git.common_ancestor(*commit, head).value_or(head));
  if (const Path file = real_path(past.baseline_file);
      past.baseline != nullptr && file.is_within(git.top())) {
    for (const std::string& commit :
         git.list({"rev-list", "-1", head, "--", ":(literal)" + file.string()}))
      add_once(starts, commit);
  }
  return starts.empty() ? Words{head} : starts;
}

/// The toolkit is to blame if the old sources, with the old flags, no longer give the old figure.
void blame_toolkit(const Regression& regression, const Meter& meter, const Snapshot& earlier,
                   Blame& blame) {
  const Toolkit& today = regression.measured->toolkit;
  const std::optional<double> before = regression.violation->before;
  if (!earlier.toolkit || !today || earlier.toolkit == today || !before ||
      !blame.untried_flags.empty() || before == regression.violation->used)
    return;
  blame.culprits.push_back({.kind = CulpritKind::toolkit,
                            .removed = to_text(earlier.toolkit),
                            .added = to_text(today),
                            .before = before,
                            .after = meter.today().amount});
}

class Inquest {
 public:
  Inquest(const Regression& regression, const Past& past, Meter& meter, bool is_whole,
          std::function<bool()> may_go_on)
      : regression_(&regression),
        past_(&past),
        meter_(&meter),
        is_whole_(is_whole),
        may_go_on_(std::move(may_go_on)),
        git_(repository_of(regression, meter, is_whole ? Network::allowed : Network::refused)) {}

  Blame run() && {
    const bool by_baseline = past_->last_pass == nullptr || past_->last_pass->flags.empty();
    const Snapshot* earlier = by_baseline ? past_->baseline : past_->last_pass;
    if (!past_->since.empty()) {
      const auto head = git_ ? git_->commit_named("HEAD") : std::nullopt;
      if (!git_ || !head) fail("--since needs sources that are committed to a Git repository");
      starts_ = {start_named(past_->since, *git_, *head)};
    }
    if (earlier != nullptr) search_flags(*meter_, *earlier, by_baseline, may_go_on_, blame_);
    try {
      blame_.end = search_sources(earlier);
    } catch (const Error& error) {
      blame_.end = SearchEnd::stopped;
      blame_.problem = error.what();
    }
    return std::move(blame_);
  }

 private:
  SearchEnd search_sources(const Snapshot* earlier) {
    const auto head = git_ ? git_->commit_named("HEAD") : std::nullopt;
    if (!git_ || !head) return SearchEnd::no_history;
    const Path source = real_path(meter_->sources().front().compile->source);
    const auto is_ignored = [&] {
      return work_tree_of(source) == git_->top() && !git_->list({"check-ignore", source}).empty();
    };
    if (meter_->sources().front().read.size() > 1 && is_ignored() &&
        !source.is_within(real_path(regression_->measured->roots.build)))
      return SearchEnd::no_history;
    HistorySearch search(*regression_, *meter_, *git_, *head, may_go_on_);
    if (starts_.empty()) starts_ = default_starts(*past_, *git_, *head);
    if (!is_whole_ && search.is_head_good()) starts_ = {*head};
    SearchEnd end = SearchEnd::no_growth;
    for (const std::string& start : starts_) {
      if (end != SearchEnd::done) end = search.search_since(start, blame_);
    }
    const bool sources_are_cleared = end == SearchEnd::no_growth || end == SearchEnd::shallow;
    if (sources_are_cleared && blame_.culprits.empty() && earlier != nullptr &&
        is_of(*earlier, blame_.since))
      blame_toolkit(*regression_, *meter_, *earlier, blame_);
    if (is_whole_ && blame_.culprits.empty() && past_->since.empty())
      end = search.search_since({}, blame_);
    return end;
  }

  /// Whether the snapshot was taken of this commit, as far as anything tells.
  [[nodiscard]] bool is_of(const Snapshot& snapshot, const std::string& commit) const {
    if (&snapshot == past_->last_pass && !snapshot.commit.empty()) return snapshot.commit == commit;
    return past_->baseline != nullptr && past_->since.empty() && commit == starts_.back() && git_ &&
           !(git_->is_shallow() && git_->parents_of(commit).empty());
  }

  const Regression* regression_;
  const Past* past_;
  Meter* meter_;
  bool is_whole_;
  std::function<bool()> may_go_on_;
  std::optional<Git> git_;
  Words starts_;
  Blame blame_;
};

}  // namespace

Blame Blamer::blame(const Regression& regression, const Past& past) {
  constexpr std::size_t quick_readings = 8;
  constexpr std::chrono::seconds quick_time(5);
  constexpr std::chrono::seconds longest_quick_time(30);
  const bool is_whole = effort_ == Effort::whole;
  Meter meter(regression, *experiments_, *probes_);
  bool was_cut_short = false;
  const auto may_go_on = [&] {
    const auto taken = std::chrono::steady_clock::now() - started_;
    was_cut_short |=
        !is_whole &&
        taken > (readings_ + meter.readings() < quick_readings ? longest_quick_time : quick_time);
    return !was_cut_short && !meter.obstacle();
  };
  Blame blame;
  if (!meter.obstacle()) blame = Inquest(regression, past, meter, is_whole, may_go_on).run();
  // The cause may lie in a file that holds none of the figure, and old files may need each other.
  if (is_whole && !meter.obstacle() && (blame.culprits.empty() || meter.has_failed_to_link()) &&
      meter.widen())
    blame = Inquest(regression, past, meter, is_whole, may_go_on).run();
  readings_ += meter.readings();
  blame.obstacle = meter.obstacle();
  if (blame.obstacle) blame.end = SearchEnd::stopped;
  if (was_cut_short || blame.obstacle == Obstacle::out_of_time) blame.end = SearchEnd::unfinished;
  return blame;
}

}  // namespace cuda_budget
