#include "project/call_site.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

constexpr std::string_view listfile = R"list(# cuda_budget(app CMEM 1K)
#[=[
cuda_budget(app CMEM 1K)
]=]
message("cuda_budget(app CMEM 1K)")
CUDA_BUDGET(app
  CMEM "1K")
cuda_budget(app REGS ${registers})
our_own_wrapper(tool)
)list";

TEST(CallSite, SkipsCommentsAndStrings) {
  EXPECT_EQ(line_of_call(listfile, {"app", "CMEM", "1K"}), 6U);
}

TEST(CallSite, VariableStandsForAnything) {
  EXPECT_EQ(line_of_call(listfile, {"app", "REGS", "64"}), 8U);
}

TEST(CallSite, FallsBackOnACommandThatNamesTheTarget) {
  EXPECT_EQ(line_of_call(listfile, {"tool", "CMEM", "1K"}), 9U);
  EXPECT_EQ(line_of_call(listfile, {"absent"}), std::nullopt);
}

}  // namespace
}  // namespace cuda_budget
