#include "budget/baseline.hpp"

#include "format/json.hpp"
#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

Judgement against_stored_baseline(const Measured& now, const std::string& options = {}) {
  Criteria criteria = criteria_from({"BASELINE base.json " + options});
  criteria.baselines["base.json"] =
      parse_snapshot(to_json(baseline_of(sample_target(1000, 40))), "base.json");
  return judge(now, criteria);
}

TEST(Baseline, OnlyGrowthFails) {
  EXPECT_EQ(against_stored_baseline(sample_target(1000, 40)).verdict, Verdict::pass);
  EXPECT_EQ(against_stored_baseline(sample_target(900, 32)).verdict, Verdict::pass);
  const Judgement grown = against_stored_baseline(sample_target(1001, 41));
  ASSERT_EQ(grown.violations.size(), 2U);
  EXPECT_EQ(grown.violations[0].baseline, 1000U);
  EXPECT_EQ(grown.violations[1].authority, Authority::baseline);
}

TEST(Baseline, ToleranceRoundsDown) {
  EXPECT_EQ(against_stored_baseline(sample_target(1060, 42), "TOLERANCE 6%").verdict,
            Verdict::pass);
  EXPECT_EQ(against_stored_baseline(sample_target(1060, 43), "TOLERANCE 6%").violations.size(), 1U);
}

TEST(Baseline, LosingAFigureFails) {
  Measured now = sample_target(1000, 40);
  now.modules[0].kernels[0].spill_stores.reset();
  EXPECT_EQ(against_stored_baseline(now).violations.at(0).breach, Breach::not_measured);
}

}  // namespace

}  // namespace cuda_budget
