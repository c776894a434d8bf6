#include "gate/plan.hpp"

#include <gtest/gtest.h>

#include "support/error.hpp"

namespace cuda_budget {
namespace {

std::string sample_plan() { return read_file(TEST_FOLDER "/fuzz/build-files/app.plan"); }

TEST(Plan, KeepsACallAsWrittenAndAsEvaluated) {
  const Plan plan =
      parse_plan(sample_plan(), "/project/build/CMakeFiles/cuda-budget/Release/app.plan");
  EXPECT_EQ(plan.calls.at(0).written.back(), "$<IF:$<CONFIG:Debug>,4K,256>");
  EXPECT_EQ(plan.calls.at(0).arguments, (Words{"CMEM", "60K", "STACK", "256"}));
  EXPECT_EQ(plan.objects.at(0).first, "/project/build/CMakeFiles/app.dir/own.cu.o");
  EXPECT_EQ(plan.paths.report(), "/project/build/cuda-budget/Release/app.json");
}

TEST(Plan, AnUnknownKeyOrModeIsRefused) {
  EXPECT_THROW(parse_plan("name app\nmode MAYBE\nend\n", "app.plan"), Error);
  EXPECT_THROW(parse_plan("name app\nlimit 1\nend\n", "app.plan"), Error);
}

TEST(Plan, CutShortAnywhereItIsRefused) {
  const std::string text = sample_plan();
  for (std::size_t size = 0; size < text.size(); ++size) {
    EXPECT_THROW(parse_plan(text.substr(0, size), "app.plan"), Error) << size;
  }
}

}  // namespace
}  // namespace cuda_budget
