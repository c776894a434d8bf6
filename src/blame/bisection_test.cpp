#include "blame/bisection.hpp"

#include <random>

#include <gtest/gtest.h>

#include "blame/least_subset.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

constexpr double broken = -1;

struct History {
  std::vector<double> figures;
  std::size_t compiles = 0;

  Bisection bisection(std::vector<bool> likely = {}) {
    likely.resize(figures.size(), true);
    return {likely,
            [this](std::size_t i) {
              ++compiles;
              return figures[i] == broken ? std::nullopt : std::optional(figures[i]);
            },
            [] { return true; }};
  }
};

TEST(Bisection, FindsOneStepAmongAThousandInTenTries) {
  for (const std::size_t culprit : {1U, 2U, 333U, 1023U}) {
    History history{std::vector<double>(culprit, 42)};
    history.figures.resize(1024, 78);
    EXPECT_EQ(history.bisection().steps_from(0, 64), (std::vector<Step>{{culprit - 1, culprit}}));
    EXPECT_LE(history.compiles, 2U + 10U);
  }
}

TEST(Bisection, ListsLargeStepsAndTheOneThatPassesTheLimit) {
  History history{{20, 20, 21, 63, 63, 65, 65, 66, 100, 100}};
  EXPECT_EQ(history.bisection().steps_from(0, 64), (std::vector<Step>{{2, 3}, {4, 5}, {7, 8}}));
  EXPECT_EQ(history.bisection().steps_from(0, {}), (std::vector<Step>{{2, 3}, {7, 8}}));
}

TEST(Bisection, AStepSpansOnlyTheBrokenVersionsThatHideIt) {
  History history{{broken, 42, broken, 42, broken, broken, 78, broken, 78}};
  Bisection bisection = history.bisection();
  EXPECT_EQ(bisection.first_that_builds(64), 1U);
  EXPECT_EQ(bisection.steps_from(1, 64), (std::vector<Step>{{3, 6}}));
}

TEST(Bisection, FindsAStepInAFileThatIsNoLongerRead) {
  History history{{42, 42, 42, 78, 78, 78, 78, 78}};
  EXPECT_EQ(history.bisection({true, false, false, false, false, false}).steps_from(0, 64),
            (std::vector<Step>{{2, 3}}));
}

TEST(Bisection, LooksBackNoFurtherThanTwiceTheWay) {
  History history{std::vector<double>(990, 42)};
  history.figures.resize(1000, 78);
  EXPECT_GE(history.bisection().look_back(64), 980U);
  EXPECT_EQ(history.compiles, 5U);
}

TEST(Bisection, UsesWhatLookingBackHasSeen) {
  History history{{broken, 42, 78, 78, 78, 78}};
  Bisection bisection = history.bisection();
  EXPECT_EQ(bisection.steps_from(bisection.look_back(64), 64), (std::vector<Step>{{1, 2}}));
}

TEST(LeastSubset, FindsThePlantedChangesAmongOthersThatBuildOnlyInPairs) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 300; ++round) {
    Subset order(6 + random() % 20);
    for (std::size_t i = 0; i < order.size(); ++i) order[i] = i;
    std::shuffle(order.begin(), order.end(), random);
    Subset planted(order.begin(), order.begin() + 1 + round % 2);
    std::ranges::sort(planted);
    const auto run = [&](const Subset& some) {
      const auto has = [&](std::size_t i) { return is_among(order[i], some); };
      if (has(2) != has(3) || has(4) != has(5) || (round % 4 == 1 && has(0) != has(1)))
        return SubsetTrial::does_not_build;
      return std::ranges::includes(some, planted) ? SubsetTrial::has_effect
                                                  : SubsetTrial::no_effect;
    };
    EXPECT_EQ(least_subset(order.size(), run), planted) << round;
  }
}

TEST(LeastSubset, GivesNoAnswerOnceATrialIsNotRun) {
  EXPECT_EQ(least_subset(4, [](const Subset&) { return SubsetTrial::not_run; }), std::nullopt);
}

}  // namespace
}  // namespace cuda_budget
