#include "diagnose/messages.hpp"

#include <gtest/gtest.h>

#include "diagnose/explainers.hpp"

namespace cuda_budget {
namespace {

TEST(ErrorTable, APatternGivesWhatStandsAtItsHoles) {
  EXPECT_EQ(match_pattern("to '{}' in '{}'", "nvlink: to 'f' in 'a.o' (sm)"), (Words{"f", "a.o"}));
  EXPECT_EQ(match_pattern("{}: error: {}", "k.cu:1: error: a: b"), (Words{"k.cu:1", "a: b"}));
  EXPECT_EQ(match_pattern("failed", "it failed"), Words{});
  EXPECT_FALSE(match_pattern("to '{}' in", "to 'f'"));
}

TEST(ErrorTable, LinesAreGatheredByWhatExplainsThem) {
  const auto all = sight({
      "nvlink error   : Undefined reference to '_Z1fi' in 'use.o' (target: sm_90a)",
      "nvlink error   : Size doesn't match for 'v' in 'def.o', first specified in 'use.o'",
      "ptxas fatal   : Unresolved extern function 'g'",
      "ptxas a.ptx, line 9; fatal   : Unsupported .version 8.8; current version is '8.4'",
      "k.cu(3): error: expected a \";\"",
  });
  ASSERT_EQ(all.size(), 3U);
  EXPECT_EQ(all[0].first, explain_undefined);
  EXPECT_EQ(all[0].second.at(0).arch, (Arch{90, 'a'}));
  EXPECT_EQ(all[0].second.at(1).parts, Words{"g"});
  EXPECT_EQ(all[1].first, explain_mismatch);
  EXPECT_EQ(all[2].second.at(0).parts, (Words{"8.8", "8.4"}));
}

TEST(ErrorTable, EachHostLinkerNamesTheSameSymbol) {
  const auto all = sight({"a.cpp:(.text+0x9e): undefined reference to `void k<int>(int*)'",
                          "a.o:function main: error: undefined reference to 'void k<int>(int*)'",
                          "ld.lld: error: undefined hidden symbol: void k<int>(int*)"});
  ASSERT_EQ(all.at(0).second.size(), 3U);
  for (const Sighted& line : all[0].second) EXPECT_EQ(line.parts, Words{"void k<int>(int*)"});
}

}  // namespace
}  // namespace cuda_budget
