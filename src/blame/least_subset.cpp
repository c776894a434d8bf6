#include "blame/least_subset.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace cuda_budget {
namespace {

Subset without(const Subset& all, const Subset& some) {
  Subset rest;
  std::ranges::set_difference(all, some, std::back_inserter(rest));
  return rest;
}

/// This is delta debugging, with further tries for changes that build only together.
class Reduction {
 public:
  Reduction(std::size_t count, const std::function<SubsetTrial(const Subset&)>& run)
      : kept_(count), run_(&run) {
    std::iota(kept_.begin(), kept_.end(), std::size_t{0});
  }

  std::optional<Subset> reduce(const std::vector<Subset>& families) && {
    do {
      for (std::size_t parts = 2; kept_.size() > 1;) {
        const bool are_single = parts >= kept_.size();
        if (cut_by_parts(std::min(parts, kept_.size()))) {
          parts = std::max<std::size_t>(std::min(parts - 1, kept_.size() / 2), 2);
        } else if (are_single) {
          break;
        } else {
          parts *= 2;
        }
      }
    } while (cut_what_builds_together(families));
    return is_stopped_ ? std::nullopt : std::optional(kept_);
  }

 private:
  /// Keeps only these changes, if they are enough.
  bool keeps(const Subset& some) {
    if (is_stopped_ || some.empty() || some.size() == kept_.size()) return false;
    const auto [known, is_new] = trials_.try_emplace(some);
    if (is_new) known->second = (*run_)(some);
    is_stopped_ = known->second == SubsetTrial::not_run;
    if (known->second == SubsetTrial::has_effect) kept_ = some;
    return known->second == SubsetTrial::has_effect;
  }

  bool cut_by_parts(std::size_t count) {
    std::vector<Subset> parts(count);
    for (std::size_t i = 0; i < kept_.size(); ++i)
      parts[i * count / kept_.size()].push_back(kept_[i]);
    return std::ranges::any_of(parts, [&](const Subset& part) { return keeps(part); }) ||
           std::ranges::any_of(parts,
                               [&](const Subset& part) { return keeps(without(kept_, part)); });
  }

  bool cut_what_builds_together(const std::vector<Subset>& families) {
    constexpr std::size_t most_for_pairs = 8;
    Subset bound;
    for (const std::size_t change : kept_) {
      const auto trial = trials_.find(without(kept_, {change}));
      if (trial != trials_.end() && trial->second == SubsetTrial::does_not_build)
        bound.push_back(change);
    }
    if (bound.size() < 2) return false;
    std::vector<Subset> groups{bound};
    groups.insert(groups.end(), families.begin(), families.end());
    for (std::size_t i = 0; i < bound.size() && bound.size() <= most_for_pairs; ++i) {
      for (std::size_t k = 0; k < i; ++k) groups.push_back({bound[k], bound[i]});
    }
    return std::ranges::any_of(groups, [&](const Subset& group) {
      const Subset rest = without(kept_, group);
      return rest.size() + 1 < kept_.size() && (keeps(rest) || keeps(without(kept_, rest)));
    });
  }

  Subset kept_;
  const std::function<SubsetTrial(const Subset&)>* run_;
  std::map<Subset, SubsetTrial> trials_;
  bool is_stopped_ = false;
};

}  // namespace

std::optional<Subset> least_subset(std::size_t count,
                                   const std::function<SubsetTrial(const Subset&)>& run,
                                   const std::vector<Subset>& families) {
  return Reduction(count, run).reduce(families);
}

}  // namespace cuda_budget
