#include "budget/baseline.hpp"

#include "stored/json.hpp"
#include "unit/edited_project.hpp"

namespace cuda_budget {
namespace {

Judgement against_stored_baseline(const Measured& now, const std::string& options = {}) {
  Criteria criteria = criteria_from({"BASELINE base.json " + options});
  criteria.baselines.read["base.json"] =
      parse_snapshot(to_baseline_file(baseline_of(sample_target(1000, 40), {}, {})), "base.json");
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

TEST(Baseline, AResourceThatIsNamedTakesItsOwnTolerance) {
  const auto failures = [](Size bytes, Size registers, const std::string& tolerance) {
    return against_stored_baseline(sample_target(bytes, registers), "TOLERANCE " + tolerance)
        .violations.size();
  };
  EXPECT_EQ(failures(1020, 44, "2% REGS:4"), 0U);
  EXPECT_EQ(failures(1021, 45, "2% REGS:4"), 2U);
  EXPECT_EQ(failures(1500, 41, "50% REGS:0"), 1U);
  EXPECT_EQ(failures(2024, 48, "CMEM:1K REGS:4 REGS:20%"), 0U);
}

TEST(Baseline, GuardedOccupancyFailsOnlyOnADrop) {
  // On sm_80, 40 registers leave room for 48 of 64 warps, 48 for 40 and 72 for 28.
  OutlinedProject project{{{"k.cu", {{"blur", 33}}}}};
  const std::string baseline = project.baseline();
  const auto with = [&](Size registers, const std::string& options) {
    project.files[0].kernels[0].registers = registers;
    return project.against(baseline, {"BASELINE base.json " + options});
  };
  EXPECT_EQ(with(40, "GUARD OCCUPANCY SPILLS STACK").verdict, Verdict::pass);
  EXPECT_EQ(with(48, "GUARD OCCUPANCY").findings.at(0).headline,
            "app: kernel 'blur' has dropped from 75% to 62.5% in occupancy");
  EXPECT_EQ(with(48, "GUARD OCCUPANCY TOLERANCE OCCUPANCY:12.5%").verdict, Verdict::pass);
  EXPECT_EQ(with(48, "GUARD OCCUPANCY THREADS 1024").verdict, Verdict::pass);
  EXPECT_EQ(with(48, "GUARD OCCUPANCY DYNAMIC_SMEM 100K").verdict, Verdict::pass);
  EXPECT_EQ(with(64, "GUARD THREADS").verdict, Verdict::pass);
  EXPECT_EQ(with(72, "GUARD THREADS").violations.at(0).used, 768);
}

TEST(Baseline, ExemptLiftsOnlyEarlierRules) {
  OutlinedProject project{{{"k.cu", {{"debug_dump"}, {"blur"}}}}};
  const std::string baseline = project.baseline();
  project.files[0].kernels = {{"debug_dump", 100}, {"debug_more", 90}, {"blur"}};
  const std::string strict = "REGS 64 BASELINE base.json NO_NEW";
  EXPECT_EQ(project.against(baseline, {strict, "KERNELS debug_* EXEMPT"}).verdict, Verdict::pass);
  EXPECT_EQ(project.against(baseline, {strict, "KERNELS debug_* EXEMPT REGS 96"}).violations.size(),
            1U);
  EXPECT_EQ(project.against(baseline, {"KERNELS debug_* EXEMPT", strict}).violations.size(), 4U);
  EXPECT_EQ(
      project.against(baseline, {strict, "KERNELS debug_* ARCHS 90 EXEMPT"}).violations.size(), 4U);
}

TEST(Baseline, AFailedLimitDoesNotHideIt) {
  const Judgement both = against_stored_baseline(sample_target(1000, 48), "REGS 44");
  ASSERT_EQ(both.violations.size(), 2U);
  EXPECT_EQ(both.violations[1].authority, Authority::baseline);
}

TEST(Baseline, OneThatCannotBeReadFailsAndLeavesTheReportWhole) {
  Criteria criteria = criteria_from({"BASELINE base.json REGS 8"});
  criteria.baselines.unreadable["base.json"] = "it does not exist";
  const Report report = explain(sample_target(), judge(sample_target(), criteria), {});
  EXPECT_EQ(report.modules.size(), 1U);
  ASSERT_EQ(report.findings.size(), 2U);
  EXPECT_EQ(report.findings[0].headline, "app: it does not exist");
}

TEST(Baseline, LosingAFigureFails) {
  Measured now = sample_target(1000, 40);
  now.modules[0].kernels[0].spill_stores.reset();
  EXPECT_EQ(against_stored_baseline(now).violations.at(0).breach, Breach::not_measured);
}

}  // namespace

}  // namespace cuda_budget
