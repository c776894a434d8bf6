#include "compiler/perf_warnings.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

TEST(PerfWarnings, TheFunctionIsTakenOutOfTheText) {
  EXPECT_EQ(
      parse_perf_warning(
          "ptxas info    : (C7510) Potential Performance Loss: wgmma.mma_async instructions are "
          "serialized due to a reason in the function '_Z4tilePf'"),
      (PerfWarning{PerfWarningKind::wgmma_serialised,
                   "wgmma.mma_async instructions are serialized due to a reason", "_Z4tilePf"}));
  EXPECT_EQ(parse_perf_warning("ptxas warning : Value of threads per SM for entry _Z1kPi is out of "
                               "range. .minnctapersm will be ignored"),
            (PerfWarning{PerfWarningKind::launch_bound_ignored,
                         "Value of threads per SM is out of range. .minnctapersm will be ignored",
                         "_Z1kPi"}));
  EXPECT_EQ(
      parse_perf_warning(
          "ptxas info    : (C7508) Potential Performance Loss: 'setmaxnreg' ignored; no count."),
      (PerfWarning{PerfWarningKind::setmaxnreg_ignored, "'setmaxnreg' ignored; no count", {}}));
}

TEST(PerfWarnings, OtherLinesAreNone) {
  EXPECT_FALSE(parse_perf_warning("ptxas info    : Used 8 registers"));
  EXPECT_FALSE(parse_perf_warning("k.cu(3): warning: Potential Performance Loss: a comment"));
}

TEST(PerfWarnings, SpillsAreAnErrorOnlyUnderWerror) {
  const std::string rest =
      ": Registers are spilled to local memory in function 'k', 200 bytes spill stores, 204 bytes "
      "spill loads";
  EXPECT_FALSE(parse_promoted_warning("ptxas warning " + rest));
  const auto message = parse_promoted_warning("ptxas error   " + rest).value_or(ToolchainMessage{});
  EXPECT_EQ(message.resource, Resource::spills);
  EXPECT_EQ(message.kernel, "k");
  EXPECT_EQ(message.used, 200U);
}

}  // namespace
}  // namespace cuda_budget
