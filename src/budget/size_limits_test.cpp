#include "budget/size_limits.hpp"

#include "budget/baseline.hpp"
#include "compare/size_diff.hpp"
#include "compiler/log_reader.hpp"
#include "stored/baseline_file.hpp"
#include "stored/json.hpp"
#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

Measured target_storing(Size for_80, Size for_90) {
  Measured measured = sample_target();
  DeviceSize& size = measured.size.emplace();
  size.total = {for_80 + for_90, for_80 + for_90};
  size.by_arch = {{"sm_80", {for_80, for_80}}};
  if (for_90 > 0) size.by_arch.push_back({"compute_90", {for_90, for_90}});
  return measured;
}

TEST(SizeLimits, TheLastRuleForTheSameArchitecturesApplies) {
  const Measured measured = target_storing(600, 400);
  EXPECT_EQ(report_on(measured, {"FATBIN 1", "FATBIN 1000"}).verdict, Verdict::pass);
  EXPECT_EQ(report_on(measured, {"FATBIN 1000 WARN_AT 90%"}).verdict, Verdict::warn);
  const Report report =
      report_on(measured, {"ARCHS 90 FATBIN 399", "FATBIN 999", "ARCHS 80 FATBIN 600"});
  ASSERT_EQ(report.violations.size(), 2U);
  EXPECT_EQ(report.violations[0].used, 1000);
  EXPECT_EQ(report.violations[1].used, 400);
}

TEST(SizeLimits, AnUnknownSizeFails) {
  const Report report = report_on(sample_target(), {"FATBIN 1G"});
  EXPECT_EQ(report.verdict, Verdict::fail);
  EXPECT_EQ(report.violations.at(0).breach, Breach::not_measured);
}

TEST(SizeLimits, FatbinTakesNoKernels) {
  EXPECT_EQ(error_from([] { criteria_from({"KERNELS a FATBIN 1M"}); }),
            "FATBIN limits a whole target, so it cannot go with KERNELS");
}

TEST(SizeLimits, TheHeadlineLeadsWithANewArchitecture) {
  Criteria criteria = criteria_from({"FATBIN 700"});
  criteria.last_pass.emplace().size = size_snapshot_of(target_storing(600, 0).size);
  const Measured measured = target_storing(600, 400);
  EXPECT_EQ(explain(measured, judge(measured, criteria), {}).findings.at(0).headline,
            "app: compute_90 is new, with 400 bytes, and device code is 300 bytes over budget");
}

TEST(SizeLimits, ABaselineHoldsSizesOnlyIfItGuardsThem) {
  const auto judged = [](const std::string& call, const Measured& today) {
    Criteria criteria = criteria_from({call});
    criteria.last_pass.emplace().size = size_snapshot_of(target_storing(700, 400).size);
    const std::string text =
        to_baseline_file(baseline_of(target_storing(600, 400), criteria.rules, "b"));
    criteria.baselines.read["b"] = parse_snapshot(text, "b");
    const Report report = explain(today, judge(today, criteria), {});
    return report.findings.empty() ? "" : std::string(split(report.findings[0].summary, '\n')[0]);
  };
  EXPECT_EQ(judged("BASELINE b", target_storing(900, 400)), "");
  EXPECT_EQ(judged("BASELINE b GUARD FATBIN", target_storing(601, 400)),
            "1,001 stored; baseline 1,000");
  EXPECT_EQ(judged("BASELINE b GUARD FATBIN TOLERANCE FATBIN:8", target_storing(608, 400)), "");
  EXPECT_EQ(judged("BASELINE b GUARD FATBIN ARCHS 90", target_storing(900, 400)), "");
  EXPECT_EQ(judged("BASELINE b FATBIN 1200", target_storing(900, 400)),
            "1,300 stored; budget 1,200; +200 since the last passing build");
}

TEST(OutOfReach, EachLinkersWordsAreKnown) {
  const auto is_out_of_reach = [](const std::string& line) {
    LogReader reader(false);
    reader.feed(line + "\n");
    return reader.log().out_of_reach;
  };
  EXPECT_TRUE(is_out_of_reach(
      "a.cpp:(.text+0x6): relocation truncated to fit: R_X86_64_PC32 against `.bss'"));
  EXPECT_TRUE(
      is_out_of_reach("a.o:a.cpp:function main: error: relocation overflow: reference to 'n'"));
  EXPECT_TRUE(
      is_out_of_reach("a.o:(.text): relocation R_X86_64_PC32 against n out of range: 2415919104"));
  EXPECT_FALSE(is_out_of_reach("a.o: relocation R_X86_64_32 against `.bss' can not be used"));
}

TEST(OutOfReach, DeviceCodeIsBlamedOnlyWhereItWeighs) {
  const auto notes_for = [](Size stored) {
    Measured measured = target_storing(stored, 0);
    measured.complete = false;
    if (measured.size) measured.size->of_failed_link = true;
    return report_on(measured, {}).findings.at(0).notes.back().text;
  };
  EXPECT_TRUE(contains(notes_for(8000), "does not explain it"));
  EXPECT_TRUE(contains(notes_for(Size{1} << 31U), "shared library"));
}

}  // namespace
}  // namespace cuda_budget
