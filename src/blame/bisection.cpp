#include "blame/bisection.hpp"

#include <algorithm>
#include <limits>

namespace cuda_budget {
namespace {

constexpr double not_built = std::numeric_limits<double>::infinity();

}  // namespace

std::optional<double> Bisection::at(std::size_t version) {
  if (const auto known = seen_.find(version); known != seen_.end()) return known->second;
  return seen_[version] = badness_(version);
}

std::size_t Bisection::look_back(double limit) {
  std::size_t best = likely_.size() - 1;
  std::size_t version = best;
  for (std::size_t stride = 1; version > 0 && may_go_on_(); stride *= 2) {
    for (std::size_t passed = 0; version > 0 && passed < stride; --version)
      passed += likely_[version] ? 1U : 0U;
    const double badness = at(version).value_or(not_built);
    if (badness <= limit) return version;
    if (badness < at(best).value_or(not_built)) best = version;
  }
  const std::size_t oldest = may_go_on_() ? first_that_builds(limit) : best;
  return at(oldest) < at(best) ? oldest : best;
}

std::size_t Bisection::first_that_builds(double limit) {
  if (at(0)) return 0;
  std::size_t broken = 0;
  std::size_t builds = likely_.size() - 1;
  // Most often only one commit is broken, so its successor is tried first.
  std::size_t next = 1;
  while (next < builds && !likely_[next]) ++next;
  for (; next > broken && next < builds && may_go_on_(); next = (broken + builds) / 2) {
    const std::optional<double> badness = at(next);
    if (badness && *badness <= limit) return next;
    (badness ? builds : broken) = next;
  }
  return builds;
}

std::optional<std::size_t> Bisection::version_to_try(const Step& span) const {
  constexpr std::ptrdiff_t most_broken = 6;
  for (auto seen = seen_.upper_bound(span.first); seen->first < span.last; ++seen) {
    if (seen->second) return seen->first;
  }
  if (std::distance(seen_.upper_bound(span.first), seen_.lower_bound(span.last)) >= most_broken)
    return std::nullopt;
  std::vector<std::size_t> untried;
  std::vector<std::size_t> likely;
  for (std::size_t version = span.first + 1; version < span.last; ++version) {
    if (seen_.contains(version)) continue;
    untried.push_back(version);
    if (likely_[version]) likely.push_back(version);
  }
  if (!likely.empty()) return likely[likely.size() / 2];
  if (untried.empty()) return std::nullopt;
  // If the unlikely versions change nothing, as is usual, the last of them shows it at once.
  const bool is_broken = seen_.upper_bound(span.first) != seen_.lower_bound(span.last);
  return likely_[span.last] || is_broken ? untried.back() : untried[untried.size() / 2];
}

std::vector<Step> Bisection::steps_from(std::size_t first, std::optional<double> limit) {
  constexpr std::size_t most_steps = 5;
  constexpr double least_share = 1.0 / 6;
  const auto growth = [&](const Step& span) {
    return at(span.last).value_or(0) - at(span.first).value_or(0);
  };
  const auto passes_limit = [&](const Step& span) {
    return limit && at(span.first) <= limit && at(span.last) > limit;
  };
  std::vector<Step> spans{{first, likely_.size() - 1}};
  const double total = growth(spans.front());
  std::vector<Step> steps;
  while (!spans.empty() && steps.size() < most_steps) {
    const auto worst = std::ranges::max_element(
        spans, {}, [&](const Step& span) { return std::pair(passes_limit(span), growth(span)); });
    const Step span = *worst;
    spans.erase(worst);
    if (growth(span) <= 0 || (!steps.empty() && growth(span) < total * least_share)) break;
    const std::optional<std::size_t> middle = version_to_try(span);
    if (!middle) {
      steps.push_back(span);
    } else if (!seen_.contains(*middle) && !may_go_on_()) {
      break;
    } else if (at(*middle)) {
      spans.insert(spans.end(), {{span.first, *middle}, {*middle, span.last}});
    } else {
      spans.push_back(span);
    }
  }
  std::ranges::sort(steps, {}, &Step::first);
  return steps;
}

}  // namespace cuda_budget
