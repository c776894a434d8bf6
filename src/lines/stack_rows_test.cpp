#include "lines/stack_rows.hpp"

#include <gtest/gtest.h>

#include "binary/device/ptx_bodies.hpp"

namespace cuda_budget {
namespace {

constexpr std::string_view framed_ptx = R"(
.const .align 4 .b8 table[16];
.func __internal_trig_reduction_slowpathd() { .local .align 8 .b8 __local_depot1[40]; ret; }
.visible .entry k(.param .align 4 .b8 k_param_0[64], .param .u32 k_param_1)
.maxntid 64, 2, 1
.minnctapersm 4
{
  .local .align 8 .b8 __local_depot0[128];
  .loc 1 10 0
  add.u64 %rd1, %SPL, 0;
  ld.param.u32 %r1, [k_param_0+4];
  st.local.u32 [%rd1+4], %r1;
  add.u64 %rd2, %SPL, 64;
  .loc 1 11 3
  .loc 1 3 5, function_name $L__info_string0, inlined_at 1 11 3
  st.local.u32 [%rd2], %r2;
$L__BB0_1:
  .loc 1 4 5, function_name $L__info_string0, inlined_at 1 11 3
  add.s64 %rd3, %rd2, %rd9;
  @!%p1 ld.local.u32 %r3, [%rd3];
  ld.shared::cta.u32 %r4, [%r9];
  .loc 1 12 3
  mov.u64 %rd5, table;
  ld.const.u32 %r5, [%rd5+4];
  add.u64 %rd4, %SP, 112;
  { st.param.b64 [param1+0], %rd4; call.uni (retval0), vprintf, (param0, param1); }
  .loc 1 13 3
  call.uni __internal_trig_reduction_slowpathd, ();
}
.file 1 "/src/k.cu"
.section .debug_str { $L__info_string0: .b8 112,105,99,107,0 }
)";

Words frame_rows(Size bytes, Size spills) {
  const PtxOutline outline = outline_ptx(framed_ptx);
  RowTally tally([](const std::string&) { return Owner::user; });
  add_stack_rows({bytes, spills, read_bodies(outline, *outline.find("k")), {}}, tally);
  EXPECT_EQ(tally.total(), bytes);
  Words rows;
  for (const WhereRow& row : tally.rows()) {
    rows.push_back(formatted("{} {} {}", row.amount, row.what.value_or(""),
                             row.at.empty() ? 0 : row.at.front().line.value_or(0)));
  }
  return rows;
}

TEST(StackRows, EachVariableHasItsCause) {
  EXPECT_EQ(frame_rows(192, 20),
            (Words{"64 a copy of argument 1 10", "48 an array that is indexed at run time 3",
                   "40 the slow path of sin, cos or tan 13", "20 spilled registers 0",
                   "16 the arguments of printf 12", "4 alignment and saved registers 0"}));
}

TEST(StackRows, VariablesThatPtxasRemovedGetNoRow) {
  EXPECT_EQ(frame_rows(16, 0), Words{"16 the arguments of printf 12"});
}

TEST(PtxBodies, LinesNameInlinedFunctionsAndConstants) {
  const PtxOutline outline = outline_ptx(framed_ptx);
  const PtxBody body = read_bodies(outline, *outline.find("k")).front();
  EXPECT_EQ(body.slots.at(1).because,
            (SourceChain{{{"/src/k.cu", 4}, "pick"}, {{"/src/k.cu", 11}, ""}}));
  ASSERT_EQ(body.constant_reads.size(), 1U);
  EXPECT_EQ(body.constant_reads[0].mangled, "table");
  EXPECT_EQ(body.attributes, (LaunchAttributes{128, 4, {}, {}}));
}

TEST(PtxOutline, NewAttributesReplaceTheOld) {
  const LaunchAttributes cap{{}, {}, {}, 64};
  const std::string edited = with_attributes(framed_ptx, *outline_ptx(framed_ptx).find("k"), cap);
  EXPECT_FALSE(contains(edited, ".maxntid"));
  EXPECT_EQ(attributes_of(*outline_ptx(edited).find("k")), cap);
}

}  // namespace
}  // namespace cuda_budget
