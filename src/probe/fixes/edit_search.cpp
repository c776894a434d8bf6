#include "probe/fixes/edit_search.hpp"

#include <algorithm>
#include <thread>

#include "names/names.hpp"
#include "os/console.hpp"
#include "probe/fixes/fix_finder.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// A remedy, and what it made of the kernel on the worst architecture.
struct Tried {
  Remedy remedy;
  Size figure = 0;
  bool is_enough = false;
  bool adds_local_memory = false;
};

Remedy edit_with(CodeChanges changes) {
  return {.kind = FixKind::edit, .changes = std::move(changes)};
}

class EditSearch {
 public:
  EditSearch(FixTrials& trials, const EditScope& scope, const SearchLimits& limits)
      : trials_(&trials),
        scope_(&scope),
        limits_(&limits),
        kernel_(trials.referee().subject().kernel) {}

  void run() {
    constexpr std::size_t likeliest = 4;
    constexpr std::size_t most_candidates = 32;
    std::vector<Remedy> singles;
    for (Candidate& candidate : candidates_in(*scope_))
      singles.push_back(edit_with(std::move(candidate.changes)));
    singles.resize(std::min(singles.size(), limits_->is_wide ? most_candidates : likeliest));
    std::vector<Tried> all = try_all(singles, !limits_->is_wide);
    if (limits_->is_wide) combine(all);
    offer_winners(all);
    const auto closest = helpful_in(all);
    if (limits_->is_wide && std::ranges::none_of(all, wins)) try_shared_spilling(closest);
    if (!closest.empty())
      trials_->inquiry().closest = {describe(closest.front().remedy.changes),
                                    closest.front().figure};
  }

 private:
  static bool wins(const Tried& tried) { return tried.is_enough && !tried.adds_local_memory; }

  [[nodiscard]] Size figure_in(const Kernel& kernel) const {
    return figure_of(kernel, scope_->resource).value.value_or(~Size{0});
  }

  /// Leaves out what does not build, and what there is no time for.
  std::vector<Tried> try_all(const std::vector<Remedy>& remedies, bool stops_at_a_winner = false) {
    const std::size_t width = std::max(2U, std::thread::hardware_concurrency());
    Inquiry& inquiry = trials_->inquiry();
    std::vector<Tried> all;
    for (std::size_t next = 0;
         next < remedies.size() && (inquiry.edits_tried == 0 || limits_->has_time());
         next += width) {
      const auto part = std::span(remedies).subspan(next, std::min(width, remedies.size() - next));
      const std::vector<Trial> trials = trials_->try_each({part.begin(), part.end()});
      for (std::size_t i = 0; i < trials.size(); ++i) {
        if (trials[i].status.obstacle) {
          if (!inquiry.obstacle) inquiry.obstacle = trials[i].status.obstacle;
          return all;
        }
        ++inquiry.edits_tried;
        if (const auto& variant = trials[i].kernel) {
          const bool adds = variant->spill_stores > kernel_->spill_stores.value_or(0) ||
                            variant->stack > kernel_->stack;
          all.push_back(
              {part[i], figure_in(*variant), trials_->referee().meets_budget(*variant), adds});
        }
      }
      if (limits_->is_wide)
        print_notice(formatted("{}: {} tried", shortened(kernel_->name),
                               counted(inquiry.edits_tried, "edit")));
      if (stops_at_a_winner && std::ranges::any_of(all, wins)) break;
    }
    return all;
  }

  /// Returns those that lower the figure at no price, though not far enough. The best come first.
  [[nodiscard]] std::vector<Tried> helpful_in(std::vector<Tried> all) const {
    std::erase_if(all, [&](const Tried& tried) {
      return tried.is_enough || tried.adds_local_memory || tried.figure >= figure_in(*kernel_) ||
             tried.remedy.kind != FixKind::edit;
    });
    std::ranges::stable_sort(all, {}, [](const Tried& tried) {
      return std::pair(tried.figure, tried.remedy.changes.size());
    });
    return all;
  }

  /// Adds to the best edit each of the others, for as long as that helps. Then a cap may do the
  /// rest.
  void combine(std::vector<Tried>& all) {
    constexpr std::size_t most_rounds = 3;
    constexpr std::size_t most_partners = 5;
    constexpr std::size_t most_capped = 3;
    const auto has_winner = [&] { return std::ranges::any_of(all, wins); };
    const std::vector<Tried> singles = helpful_in(all);
    for (std::size_t round = 0; round < most_rounds && !singles.empty() && !has_winner(); ++round) {
      const Tried best = helpful_in(all).front();
      std::vector<Remedy> pairs;
      for (const Tried& other : singles) {
        if (pairs.size() == most_partners ||
            !are_compatible(best.remedy.changes, other.remedy.changes))
          continue;
        append(pairs.emplace_back(best.remedy).changes, other.remedy.changes);
      }
      append(all, try_all(pairs));
      if (helpful_in(all).front().figure == best.figure) break;
    }
    const auto cap = register_cap_for(*trials_);
    if (has_winner() || !cap || !trials_->can_apply(*cap)) return;
    std::vector<Remedy> capped{*cap};
    if (const auto alone = try_all(capped); std::ranges::any_of(alone, wins)) {
      append(all, alone);
      return;
    }
    capped.clear();
    for (const Tried& helpful : helpful_in(all)) {
      if (capped.size() < most_capped) capped.emplace_back(*cap).changes = helpful.remedy.changes;
    }
    append(all, try_all(capped));
  }

  /// Drops halves of the changes, then quarters and so on, wherever the rest still wins.
  Remedy cut_down(Remedy remedy) {
    constexpr std::size_t most_trials = 12;
    std::size_t trials = 0;
    for (std::size_t length = remedy.changes.size() / 2; length > 0; length /= 2) {
      for (std::size_t start = 0; start < remedy.changes.size() && length < remedy.changes.size() &&
                                  trials++ < most_trials;) {
        Remedy less = remedy;
        const auto first = less.changes.begin() + static_cast<std::ptrdiff_t>(start);
        less.changes.erase(first, first + static_cast<std::ptrdiff_t>(
                                              std::min(length, less.changes.size() - start)));
        if (std::ranges::any_of(try_all({less}), wins)) {
          remedy = std::move(less);
        } else {
          start += length;
        }
      }
    }
    return remedy;
  }

  /// Offers the best winner of each kind, since the author may like one kind better than another.
  void offer_winners(std::vector<Tried> all) {
    constexpr std::size_t most_failures = 3;
    std::erase_if(all, [](const Tried& tried) { return !wins(tried); });
    std::ranges::stable_sort(all, {}, [](const Tried& tried) {
      return std::pair(effect_of(tried.remedy.changes), tried.remedy.changes.size());
    });
    Words kinds;
    std::size_t failures = 0;
    for (const Tried& winner : all) {
      const std::string action =
          winner.remedy.changes.empty() ? "" : winner.remedy.changes.back().action;
      const std::string kind = action.substr(0, action.find(' '));
      if (is_among(kind, kinds) || failures == most_failures ||
          (!kinds.empty() && !limits_->is_wide))
        continue;
      // An edit that was cut down to suit one architecture may be too small for another.
      const Remedy least = cut_down(winner.remedy);
      if (trials_->offer(least) ||
          (least.changes != winner.remedy.changes && trials_->offer(winner.remedy))) {
        kinds.push_back(kind);
      } else {
        ++failures;
      }
    }
  }

  /// From CUDA 13.0 on, ptxas can spill to shared memory, if it has room for the largest block. The
  /// edit that came closest leaves the least to spill.
  void try_shared_spilling(const std::vector<Tried>& helpful) {
    const Module& module = *trials_->referee().subject().module;
    Remedy alone = register_cap_for(*trials_).value_or(edit_with({}));
    const bool spills = alone.kind == FixKind::attribute || kernel_->spill_stores > 0U;
    if (!spills || module.kind != ModuleKind::whole_program ||
        toolkit_before(module.toolkit, {13, 0}) || !trials_->can_apply(alone))
      return;
    alone.changes = shared_spilling(*scope_);
    if (alone.changes.empty()) return;
    std::vector<Remedy> remedies{alone};
    if (!helpful.empty() && are_compatible(alone.changes, helpful.front().remedy.changes))
      append(remedies.emplace_back(alone).changes, helpful.front().remedy.changes);
    const std::vector<Trial> trials = trials_->try_each(remedies);
    for (std::size_t i = 0; i < trials.size(); ++i) {
      const std::optional<Kernel>& variant = trials[i].kernel;
      if (variant && variant->shared > kernel_->shared && variant->stack <= kernel_->stack &&
          trials_->referee().meets_budget(*variant) && trials_->offer(remedies[i]))
        return;
    }
  }

  FixTrials* trials_;
  const EditScope* scope_;
  const SearchLimits* limits_;
  const Kernel* kernel_;
};

}  // namespace

void search_edits(FixTrials& trials, const EditScope& scope, const SearchLimits& limits) {
  EditSearch(trials, scope, limits).run();
}

}  // namespace cuda_budget
