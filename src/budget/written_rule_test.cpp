#include "budget/written_rule.hpp"

#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

TEST(WrittenRule, AGeneratorExpressionMayBeAnything) {
  for (const char* call : {"CMEM;$<IF:$<CONFIG:Debug>,4K,256>",
                           "KERNELS;a<b>;$<$<CONFIG:Release>:REGS;64>", "$<1:CMEM>;1K"}) {
    EXPECT_EQ(check_written_rule(call), std::nullopt) << call;
  }
  EXPECT_EQ(error_from([] { check_written_rule("STACK;$<1:4K>;REGS;many"); }),
            "REGS takes a whole number from 1, not \"many\"");
  EXPECT_EQ(error_from([] { check_written_rule("CMEM;;REGS;64"); }), "CMEM needs a value");
}

TEST(WrittenRule, TellsTheBaseline) {
  EXPECT_EQ(check_written_rule("REGS;64;BASELINE;a b.json"), "a b.json");
  EXPECT_EQ(check_written_rule("BASELINE;$<CONFIG>.json"), "$<CONFIG>.json");
  EXPECT_EQ(check_written_rule("$<$<CONFIG:Release>:BASELINE;a.json>"), "$<unknown>");
}

}  // namespace

}  // namespace cuda_budget
