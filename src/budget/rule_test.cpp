#include "budget/rule.hpp"

#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

TEST(Rule, Sizes) {
  for (const char* text : {"61440", "0xF000", "60K", "60k", "60KB", "60KiB"}) {
    EXPECT_EQ(parse_size(text), 61440U) << text;
  }
  EXPECT_EQ(parse_size("1.5M"), 1572864U);
  EXPECT_EQ(parse_size("0.05K"), 51U);
  for (const char* text : {"", "K", "1.K", ".5K", "1,024", "1e3", "60 K", "5%"}) {
    EXPECT_FALSE(parse_size(text)) << text;
  }
}

TEST(Rule, AGeneratorExpressionMayLeaveNothing) {
  EXPECT_FALSE(parse_rule({"CMEM", "", "", "REGS", "64"}).limits[Resource::cmem]);
  EXPECT_FALSE(parse_rule({"KERNELS", "", "REGS", "64"}).has_limits());
  EXPECT_FALSE(parse_rule({"KERNELS", "a", ""}).has_limits());
}

TEST(Rule, ANumberEndsTheListOfGuards) {
  const Rule rule =
      parse_rule({"BASELINE", "f", "GUARD", "STACK", "SPILLS", "REGS", "64", "NO_NEW"});
  EXPECT_EQ(rule.guarded, (std::vector{Resource::stack, Resource::spills}));
  EXPECT_TRUE(rule.limits[Resource::regs] && rule.no_new);
}

TEST(Rule, TuningThatMakesNoSenseIsRefused) {
  for (const char* call :
       {"GUARD REGS", "NO_NEW", "EXEMPT", "BASELINE f GUARD", "BASELINE f GUARD REGS SPILS",
        "BASELINE f TOLERANCE 4", "BASELINE f TOLERANCE REGS:4K", "BASELINE f TOLERANCE REG:4",
        "BASELINE f TOLERANCE 1% 2%", "BASELINE f GUARD CMEM KERNELS k"}) {
    EXPECT_NE(error_from([&] { parse_rule(shell_words(call)); }), "") << call;
  }
}

TEST(Rule, ArchitectureFilters) {
  EXPECT_TRUE(parse_rule({"ARCHS", "90-real", "REGS", "1"}).covers({90, 'a'}));
  EXPECT_FALSE(parse_rule({"ARCHS", "sm_90a", "REGS", "1"}).covers({90}));
}

}  // namespace
}  // namespace cuda_budget
