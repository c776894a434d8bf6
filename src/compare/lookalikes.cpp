#include "compare/lookalikes.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <utility>

#include "support/text.hpp"

namespace cuda_budget {
namespace {

using Places = std::vector<std::size_t>;
/// The figures by which lookalikes are compared. The scale is logarithmic, so that no resource
/// outweighs the others.
using Shape = std::vector<double>;

/// A figure that one of them lacks says nothing about which is which.
std::vector<Resource> known_of_all(const std::vector<Lookalike>& before,
                                   const std::vector<Lookalike>& after) {
  std::vector<Resource> known;
  for (const ResourceInfo& resource : resources()) {
    const auto has_it = [&](const Lookalike& one) {
      return (*one.figures)[resource.id] != Figure{};
    };
    if (resource.guarded_by_default() && std::ranges::all_of(before, has_it) &&
        std::ranges::all_of(after, has_it)) {
      known.push_back(resource.id);
    }
  }
  return known;
}

std::vector<Shape> shapes_of(const std::vector<Lookalike>& list,
                             const std::vector<Resource>& known) {
  constexpr Size unbounded = Size{1} << 40U;
  std::vector<Shape> shapes;
  for (const Lookalike& one : list) {
    Shape& shape = shapes.emplace_back();
    for (const Resource resource : known) {
      // A difference of a few bytes counts for less than a difference of a few registers.
      const Size offset = info(resource).scale == Scale::bytes ? 32 : 1;
      const Size amount = (*one.figures)[resource].value.value_or(unbounded);
      shape.push_back(std::log2(static_cast<double>(amount + offset)));
    }
  }
  return shapes;
}

double weight_of(const Shape& shape) { return std::accumulate(shape.begin(), shape.end(), 0.0); }

/// Returns a hash of each word, and of each two neighbouring words, in sorted order.
std::vector<std::size_t> word_hashes(std::string_view name) {
  std::vector<std::size_t> hashes;
  std::size_t previous = 0;
  for (std::size_t start = 0, end = 0; start < name.size(); start = end + 1) {
    for (end = start; end < name.size() && is_name_char(name[end]);) ++end;
    if (end == start) continue;
    const std::size_t hash = std::hash<std::string_view>{}(name.substr(start, end - start));
    hashes.insert(hashes.end(), {hash, (std::exchange(previous, hash) * 31) + hash + 1});
  }
  std::ranges::sort(hashes);
  return hashes;
}

/// The closest candidate so far, unless another is just as close.
struct Closest {
  std::size_t distance = ~std::size_t{0};
  std::optional<std::size_t> place;

  void consider(std::size_t candidate, std::size_t its_distance) {
    if (its_distance > distance) return;
    place = its_distance < distance ? std::optional(candidate) : std::nullopt;
    distance = its_distance;
  }
};

class Pairing {
 public:
  Pairing(const std::vector<Lookalike>& before, const std::vector<Lookalike>& after)
      : before_(&before), after_(&after), partner_(before.size()), taken_(after.size()) {
    const std::vector<Resource> known = known_of_all(before, after);
    then_ = shapes_of(before, known);
    now_ = shapes_of(after, known);
  }

  Pairs decide() && {
    pair_same_code();
    const auto sure_partners = partner_;
    const auto surely_taken = taken_;
    const Places unsure = open_before();
    pair_unchanged();
    if (open_before().empty()) {
      if (!open_after().empty() && before_->front().is_lambda) {
        find_one_grown_in_place(unsure);
        find_one_rewritten(unsure);
      }
    } else if (!open_after().empty()) {
      // Something has changed, so equal figures may be chance. Names are better evidence.
      partner_ = sure_partners;
      taken_ = surely_taken;
      pair_by_name();
      pair_unchanged();
      pair_the_rest();
    }
    Pairs pairs;
    for (std::size_t i = 0; i < partner_.size(); ++i) {
      if (const auto partner = partner_[i]) pairs.emplace_back(i, *partner);
    }
    return pairs;
  }

 private:
  void pair(std::size_t earlier, std::size_t later) {
    partner_[earlier] = later;
    taken_[later] = true;
  }
  [[nodiscard]] Places open_before() const {
    Places open;
    for (std::size_t i = 0; i < partner_.size(); ++i) {
      if (!partner_[i]) open.push_back(i);
    }
    return open;
  }
  [[nodiscard]] Places open_after() const {
    Places open;
    for (std::size_t i = 0; i < taken_.size(); ++i) {
      if (!taken_[i]) open.push_back(i);
    }
    return open;
  }

  void pair_same_code() {
    std::multimap<std::pair<std::string_view, Shape>, std::size_t> waiting;
    for (std::size_t later = 0; later < now_.size(); ++later) {
      if (const std::string_view checksum = (*after_)[later].code_checksum; !checksum.empty())
        waiting.emplace(std::pair(checksum, now_[later]), later);
    }
    for (std::size_t earlier = 0; earlier < then_.size(); ++earlier) {
      const std::pair key((*before_)[earlier].code_checksum, then_[earlier]);
      const auto same = waiting.lower_bound(key);
      if (same != waiting.end() && same->first == key)
        pair(earlier, waiting.extract(same).mapped());
    }
  }

  /// Among several with the same figures, the order is kept where it can be.
  void pair_unchanged() {
    for (std::size_t i = 0; then_.size() == now_.size() && i < then_.size(); ++i) {
      if (!partner_[i] && !taken_[i] && then_[i] == now_[i]) pair(i, i);
    }
    std::map<Shape, std::set<std::size_t>> waiting;
    for (const std::size_t later : open_after()) waiting[now_[later]].insert(later);
    std::size_t cursor = 0;
    for (const std::size_t earlier : open_before()) {
      std::set<std::size_t>& equals = waiting[then_[earlier]];
      if (equals.empty()) continue;
      const auto next = equals.lower_bound(cursor);
      cursor = equals.extract(next != equals.end() ? next : equals.begin()).value();
      pair(earlier, cursor);
    }
  }

  /// All earlier lambdas seem to be there still. If one has left its place to a heavier one, it is
  /// likelier that it grew, and that a new lambda happens to have its old figures.
  void find_one_grown_in_place(const Places& unsure) {
    const std::size_t count = then_.size();
    if (before_->front().name != after_->back().name) return;
    // Keeping their order, the first n earlier ones end at `ends[n]`, and the last n start at
    // `starts[n]`.
    Places ends{0};
    for (std::size_t i = 0; i < now_.size() && ends.size() <= count; ++i) {
      if (now_[i] == then_[ends.size() - 1]) ends.push_back(i + 1);
    }
    if (ends.size() > count) return;
    Places starts{now_.size()};
    for (std::size_t i = now_.size(); i-- > 0 && starts.size() <= count;) {
      if (now_[i] == then_[count - starts.size()]) starts.push_back(i);
    }
    for (std::size_t earlier = count - (starts.size() - 1) - 1; earlier < ends.size(); ++earlier) {
      if (!std::ranges::binary_search(unsure, earlier)) continue;
      for (std::size_t later = ends[earlier]; later < starts[count - 1 - earlier]; ++later) {
        if (taken_[later] || weight_of(now_[later]) <= weight_of(then_[earlier])) continue;
        pair(earlier, later);
        return;
      }
    }
  }

  /// A lambda's code has changed, and beside one with its old figures there is a far heavier one.
  /// Either could be the old lambda. An edit seldom leaves a newcomer with just those figures, so a
  /// small difference gets the benefit of the doubt.
  void find_one_rewritten(const Places& unsure) {
    constexpr double doubled = 1;
    const Places open = open_after();
    if (open.empty()) return;
    const std::size_t heaviest =
        *std::ranges::max_element(open, {}, [&](std::size_t i) { return weight_of(now_[i]); });
    const auto rewritten = std::ranges::find_if(unsure, [&](std::size_t i) {
      return !(*before_)[i].code_checksum.empty() && !(*after_)[heaviest].code_checksum.empty() &&
             weight_of(now_[heaviest]) >= weight_of(then_[i]) + doubled;
    });
    if (rewritten != unsure.end()) pair(*rewritten, heaviest);
  }

  /// Pairs two instances of a template if each is the other's closest in spelling.
  void pair_by_name() {
    constexpr std::size_t most_comparisons = 10'000;
    if (then_.size() * now_.size() > most_comparisons) return;
    std::vector<std::vector<std::size_t>> later_words;
    for (const Lookalike& one : *after_) later_words.push_back(word_hashes(one.name));
    std::vector<Closest> to_earlier(then_.size());
    std::vector<Closest> to_later(now_.size());
    std::vector<std::size_t> differing;
    for (std::size_t earlier = 0; earlier < then_.size(); ++earlier) {
      const auto words = word_hashes((*before_)[earlier].name);
      for (std::size_t later = 0; later < now_.size(); ++later) {
        differing.clear();
        std::ranges::set_symmetric_difference(words, later_words[later],
                                              std::back_inserter(differing));
        to_earlier[earlier].consider(later, differing.size());
        to_later[later].consider(earlier, differing.size());
      }
    }
    for (std::size_t earlier = 0; earlier < then_.size(); ++earlier) {
      const auto later = to_earlier[earlier].place;
      if (later && to_later[*later].place == earlier && !partner_[earlier] && !taken_[*later])
        pair(earlier, *later);
    }
  }

  [[nodiscard]] double distance(const Places& earlier, const Places& later) const {
    double sum = 0;
    for (std::size_t i = 0; i < earlier.size(); ++i) {
      for (std::size_t figure = 0; figure < then_[earlier[i]].size(); ++figure)
        sum += std::abs(then_[earlier[i]][figure] - now_[later[i]][figure]);
    }
    return sum;
  }

  /// Pairs them in their order, or else by their weights if that explains the figures better.
  void pair_the_rest() {
    Places earlier = open_before();
    Places later = open_after();
    std::ranges::stable_sort(earlier, {}, [&](std::size_t i) { return weight_of(then_[i]); });
    std::ranges::stable_sort(later, {}, [&](std::size_t i) { return weight_of(now_[i]); });
    earlier.resize(std::min(earlier.size(), later.size()));
    later.erase(later.begin(), later.end() - static_cast<std::ptrdiff_t>(earlier.size()));
    Places earlier_in_order = earlier;
    Places later_in_order = later;
    std::ranges::sort(earlier_in_order);
    std::ranges::sort(later_in_order);
    constexpr double rounding = 1e-9;
    const bool in_order =
        distance(earlier_in_order, later_in_order) <= distance(earlier, later) + rounding;
    for (std::size_t i = 0; i < earlier.size(); ++i) {
      pair((in_order ? earlier_in_order : earlier)[i], (in_order ? later_in_order : later)[i]);
    }
  }

  const std::vector<Lookalike>* before_;
  const std::vector<Lookalike>* after_;
  std::vector<Shape> then_;
  std::vector<Shape> now_;
  std::vector<std::optional<std::size_t>> partner_;
  std::vector<bool> taken_;
};

}  // namespace

Pairs pair_lookalikes(const std::vector<Lookalike>& before, const std::vector<Lookalike>& after) {
  if (before.empty() || after.empty()) return {};
  if (before.size() == 1 && after.size() == 1) return {{0, 0}};
  return Pairing(before, after).decide();
}

}  // namespace cuda_budget
