#include "compiler/disassembly.hpp"

#include <gtest/gtest.h>

#include "compiler/perf_warnings.hpp"

namespace cuda_budget {
namespace {

constexpr std::string_view two_routines = R"listing(
	.section	.text.k,"ax",@progbits
                                                       // +-----------+------+
                                                       // |    GPR    | PRED |
                                                       // |  # 01234  | # 0  |
                                                       // +-----------+------+
k:                                                     // |           |      |
.text.k:                                               // |           |      |
        /*0000*/       IMAD.WIDE R2, R2, R4, RZ ;      // |  3  :x^v  |      |
.L_x_0:                                                // |           |      |
        /*0010*/  @!P0 BRA `(.L_x_0) ;                 // |  2  :::   | 1 v  |
        /*0020*/       BRX R2 -0x30 (*"BRANCH_TARGETS .L_x_0,.L_x_1"*);  // |  2  :vv   |      |
.L_x_1:                                                // |           |      |
        /*0030*/       EXIT;                           // |           |      |
        .type           $k$f,@function                 // +...........+......+
$k$f:                                                  // |           |      |
        /*0040*/       RET.REL.NODEC R2 `(k) ;         // |  2   vv   |      |
)listing";

TEST(Disassembly, ReadsRegistersTargetsAndRoutines) {
  const MachineCode code = read_disassembly(two_routines);
  ASSERT_EQ(code.instructions.size(), 5U);
  EXPECT_EQ(code.instructions[0].reads, RegisterSet(0b10100));
  EXPECT_EQ(code.instructions[0].writes, RegisterSet(0b01100));
  EXPECT_EQ(code.instructions[1].guard, "!P0");
  EXPECT_TRUE(code.instructions[1].reads.none());
  EXPECT_EQ(code.instructions[2].targets, (std::vector<Index>{1, 3}));
  EXPECT_EQ(code.instructions[3].opcode, "EXIT");
  ASSERT_EQ(code.routines.size(), 2U);
  EXPECT_EQ(code.routines[1].mangled(), "f");
  EXPECT_EQ(code.routines[1].first, 4U);
}

TEST(Disassembly, ALineHoldsUntilTheNextEntry) {
  MachineCode code = read_disassembly(two_routines);
  const SourceChain line{{{"k.cu", 7}, ""}};
  annotate(code, {{0x10, line}, {0x30, {}}}, {0x20});
  EXPECT_TRUE(code.chain_of(0).empty());
  EXPECT_EQ(code.chain_of(2), line);
  EXPECT_TRUE(code.chain_of(3).empty());
  EXPECT_TRUE(code.instructions[2].spill);
  EXPECT_FALSE(code.instructions[1].spill);
}

TEST(PerfWarnings, EachKindNamesItsFunctionIfPtxasDoes) {
  EXPECT_EQ(
      parse_perf_warning("ptxas info    : (C7508) Potential Performance Loss: 'setmaxnreg' "
                         "ignored to allow debugging."),
      (PerfWarning{
          PerfWarningKind::setmaxnreg_ignored, "'setmaxnreg' ignored to allow debugging", {}}));
  EXPECT_EQ(
      parse_perf_warning("ptxas info    : (C7510) Potential Performance Loss: wgmma.mma_async "
                         "instructions are serialized due to x in the function '_Z1kv'"),
      (PerfWarning{PerfWarningKind::wgmma_serialised,
                   "wgmma.mma_async instructions are serialized due to x", "_Z1kv"}));
  EXPECT_EQ(parse_perf_warning(
                "ptxas warning : Too many maxnreg specified for entry _Z1kv, will be ignored"),
            (PerfWarning{PerfWarningKind::register_cap_ignored,
                         "Too many maxnreg specified, will be ignored", "_Z1kv"}));
  EXPECT_EQ(parse_perf_warning("ptxas info    : Used 8 registers, used 0 barriers"), std::nullopt);
}

}  // namespace
}  // namespace cuda_budget
