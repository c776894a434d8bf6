// Finds where along a line of versions a figure got worse. It knows nothing of Git or compilers.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

namespace cuda_budget {

/// The figure is worse at `last` than at `first`, and no version between them could be measured.
struct Step {
  std::size_t first = 0;
  std::size_t last = 0;
  bool operator==(const Step&) const = default;
};

class Bisection {
 public:
  /// It gives a version's figure, turned so that more is worse, or nothing if that does not build.
  using Badness = std::function<std::optional<double>(std::size_t)>;

  /// There is one of `likely` for each version, oldest first. It says whether that version is known
  /// to differ from the one before. That only guides the search, which is right without it.
  Bisection(std::vector<bool> likely, Badness badness, std::function<bool()> may_go_on)
      : likely_(std::move(likely)),
        badness_(std::move(badness)),
        may_go_on_(std::move(may_go_on)) {}

  /// Goes back in strides that double, and returns the first version that is within `limit`. If
  /// none is, it returns the best that it has seen.
  std::size_t look_back(double limit);
  /// Returns the oldest version that builds, or a later one that is within `limit`.
  std::size_t first_that_builds(double limit);

  /// Returns the largest few steps from `first` to the last version, oldest first. The step that
  /// passes `limit` is among them, however small.
  std::vector<Step> steps_from(std::size_t first, std::optional<double> limit);

  std::optional<double> at(std::size_t version);

 private:
  [[nodiscard]] std::optional<std::size_t> version_to_try(const Step& span) const;

  std::vector<bool> likely_;
  Badness badness_;
  std::function<bool()> may_go_on_;
  std::map<std::size_t, std::optional<double>> seen_;
};

}  // namespace cuda_budget
