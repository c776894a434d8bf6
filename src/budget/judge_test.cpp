#include "budget/judge.hpp"

#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

Judgement judged(const Measured& measured, const Words& calls) {
  return judge(measured, criteria_from(calls));
}

TEST(Judge, UseEqualToTheLimitPasses) {
  EXPECT_EQ(judged(sample_target(), {"CMEM 1000 REGS 32"}).verdict, Verdict::pass);
  const Judgement over = judged(sample_target(), {"CMEM 999 REGS 31"});
  EXPECT_EQ(over.verdict, Verdict::fail);
  ASSERT_EQ(over.violations.size(), 2U);
  EXPECT_EQ(over.violations[0].used, 1000);
  EXPECT_EQ(over.violations[1].kernel, "blur");
}

TEST(Judge, EveryRowOfTheTableIsJudged) {
  Measured unknown = sample_target();
  Module& module = unknown.modules[0];
  module.code = Code::lto;
  module.constant = module.global = {};
  module.kernels.clear();
  for (const ResourceInfo& resource : resources()) {
    Criteria criteria;
    criteria.rules.emplace_back().limits[resource.id] = Limit{1};
    if (resource.scale == Scale::gpus) criteria.rules.back().runs_on = {Arch{90}};
    const Judgement judgement = judge(unknown, criteria);
    ASSERT_EQ(judgement.violations.size(), 1U) << resource.keyword;
    EXPECT_EQ(judgement.violations[0].resource, resource.id);
    EXPECT_EQ(judgement.violations[0].breach, Breach::not_measured);
  }
}

TEST(Judge, ALaterRuleWinsWhereItMatches) {
  EXPECT_EQ(judged(sample_target(), {"REGS 16", "KERNELS bl* REGS 64"}).verdict, Verdict::pass);
  const Judgement other_arch = judged(sample_target(), {"REGS 16", "ARCHS 90 REGS 64"});
  EXPECT_EQ(other_arch.violations.at(0).rule, (Location{"CMakeLists.txt", 1}));
}

TEST(Judge, ALimitOnWarningsFindsAKernelByItsWholeName) {
  Measured target = sample_target();
  Kernel& kernel = target.modules[0].kernels[0];
  kernel.whole_name = "launch<advect::lambda#1>";
  kernel.perf_warnings = {{{PerfWarningKind::other, "it is slow", kernel.mangled}}};
  EXPECT_EQ(judged(target, {""}).violations.size(), 1U);
  EXPECT_TRUE(judged(target, {"KERNELS *advect* PERF_WARNINGS 1"}).violations.empty());
}

TEST(Judge, AGapFailsABaselineWhereThereIsNoLimit) {
  Measured target = sample_target();
  target.gaps.push_back({GapKind::unreadable, "cut.o", "the file is empty"});
  EXPECT_EQ(judged(target, {"BASELINE base.json"}).verdict, Verdict::fail);
  EXPECT_EQ(judged(target, {""}).verdict, Verdict::warn);
}

TEST(Judge, IdleFiltersWarn) {
  EXPECT_EQ(judged(sample_target(), {"ARCHS 90 REGS 64"}).verdict, Verdict::warn);
  EXPECT_EQ(judged(sample_target(), {"ARCHS 90 REGS 64", "ARCHS 80 REGS 64"}).verdict,
            Verdict::pass);
  EXPECT_EQ(judged(sample_target(), {"KERNELS gone REGS 64"}).verdict, Verdict::warn);
}

TEST(Judge, ABlockMustBeAbleToLaunch) {
  // 65,536 registers hold 512 threads of 128 each.
  EXPECT_EQ(judged(sample_target(0, 128), {"THREADS 512"}).verdict, Verdict::pass);
  const Judgement judgement = judged(sample_target(0, 129), {"THREADS 512"});
  EXPECT_EQ(judgement.verdict, Verdict::fail);
  EXPECT_EQ(judgement.readings.at(0).occupancies.at(0).value_or(Occupancy{}).threads, 512U);
}

TEST(Judge, AnUnknownArchitectureHasNoLaunchLimits) {
  Measured measured = sample_target();
  measured.modules[0].arch = {990};
  const Judgement judgement = judged(measured, {"THREADS 32 REGS 32"});
  ASSERT_EQ(judgement.violations.size(), 1U);
  EXPECT_EQ(judgement.violations[0].breach, Breach::not_measured);
}

TEST(Judge, OnlyItsKindExcusesAGapFromTheDefaults) {
  Criteria defaults = criteria_from({"CMEM 1K"});
  defaults.rules[0].is_default = true;
  Measured measured;
  measured.target = "app";
  measured.gaps = {{GapKind::unreadable, "app", "it is cut short"}};
  EXPECT_EQ(judge(measured, defaults).verdict, Verdict::fail);
  measured.gaps[0].kind = GapKind::no_device_code;
  EXPECT_NE(judge(measured, defaults).verdict, Verdict::fail);
  EXPECT_EQ(judged(measured, {"CMEM 1K"}).verdict, Verdict::fail);
}

TEST(Judge, WarningModeLeavesTheToolchainsErrorsAlone) {
  Criteria criteria = criteria_from({"CMEM 1K"});
  criteria.warn_only = true;
  Measured measured = sample_target(70000);
  EXPECT_EQ(judge(measured, criteria).verdict, Verdict::warn);
  Violation& refusal = measured.refusals.emplace_back();
  refusal.authority = Authority::toolchain;
  refusal.module = measured.modules[0].id;
  const Judgement judgement = judge(measured, criteria);
  EXPECT_EQ(judgement.verdict, Verdict::fail);
  ASSERT_EQ(judgement.violations.size(), 1U);
  EXPECT_EQ(judgement.violations[0].limit, 1024);
}

TEST(Judge, AnArchitectureThatCannotBeMeantIsToldOfBesideOtherLimits) {
  const auto verdict = [](const char* rule) {
    return judge(sample_target(), criteria_from({"CMEM 2K", rule})).verdict;
  };
  EXPECT_EQ(verdict("ARCHS 90 REGS 8"), Verdict::pass);
  EXPECT_EQ(verdict("ARCHS 68 REGS 8"), Verdict::warn);
  EXPECT_EQ(verdict("ARCHS 80a REGS 8"), Verdict::warn);
}

}  // namespace

}  // namespace cuda_budget
