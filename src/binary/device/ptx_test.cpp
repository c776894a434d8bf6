#include "binary/device/ptx.hpp"

#include <tuple>

#include <gtest/gtest.h>

#include "support/text.hpp"

namespace cuda_budget {
namespace {

constexpr std::string_view sample_ptx = R"(
.version 8.0
.target sm_90a, debug
.extern .const .align 4 .b8 elsewhere[];
.visible .const .align 1 .b8 bytes[3]; // .const .b8 in_a_comment[9];
.const .v2 .f64 grid[2][5], pair;
.weak .const .u16 listed[] = {1, 2, 3};
.func (.param .b32 r) leaf(.param .b32 a);
.func (.param .b32 r) target(.param .b32 a) { ret; }
.global .u64 table[1] = {target};
.visible .entry kernel(.param .u32 n, .param .align 16 .b8 blob[48], .param .u64 .ptr .global .align 1 p)
.maxntid 16, 8, 1
{
  .shared .align 8 .b8 tile[64];
  ld.const.u8 %r1, [bytes+1];
  { call.uni (r), leaf, (a); }
  prototype_0 : .callprototype (.param .b32 _) _ (.param .b32 _);
  call (r), %rd1, (a), prototype_0;
}
.func (.param .b32 r) leaf(.param .b32 a) { mov.u64 %rd1, grid; ret; }
)";

TEST(Ptx, Variables) {
  const Image image = read_ptx(sample_ptx, false);
  EXPECT_EQ(image.arch.name(), "sm_90a");
  std::vector<std::tuple<std::string, Size, Size>> constants;
  for (const Variable& variable : image.variables) {
    if (variable.defined && variable.space == Space::constant) {
      constants.emplace_back(variable.mangled, variable.size, variable.offset);
    }
  }
  EXPECT_EQ(constants,
            (decltype(constants){
                {"bytes", 3, 0}, {"grid", 160, 16}, {"pair", 16, 176}, {"listed", 6, 192}}));
  EXPECT_EQ(read_ptx(sample_ptx, true).constant.size, 16U + 160 + 6 + 3);
}

TEST(Ptx, CallsAndArguments) {
  const Image image = read_ptx(sample_ptx, false);
  const Function& leaf = image.functions.at(0);
  const Function& kernel = image.functions.at(2);
  EXPECT_EQ(kernel.calls, std::vector<Index>{0});
  EXPECT_FALSE(leaf.prototype);
  EXPECT_EQ(kernel.indirect_calls, Words{image.functions.at(1).prototype.value_or("none")});
  EXPECT_EQ(image.variables.at(leaf.variables.at(0)).mangled, "grid");
  EXPECT_EQ(kernel.params, 72U);
  EXPECT_EQ(kernel.launch_bound, 128U);
  EXPECT_FALSE(kernel.registers);
}

TEST(Ptx, OnlyAWholeNameInCodeIsAReference) {
  const Image image = read_ptx(R"(
.version 8.0
.target sm_80
.const .b8 r1[1], f3[1], x[1], quoted[1], noted[1], read[1];
.entry kernel() {
  mov.f32 %r1,0f3F800000;mov.u32 %r1,%tid.x; // noted }
  .pragma "quoted }";
  ld.const.v2.u8 {%r1,%r1},/* noted */[read];
})",
                               false);
  ASSERT_EQ(image.functions.at(0).variables.size(), 1U);
  EXPECT_EQ(image.variables.at(image.functions[0].variables[0]).mangled, "read");
}

// Bodies are searched in blocks of 16 bytes, with a short cut for the layout that compilers write.
TEST(Ptx, FactsDoNotDependOnLayoutOrOnWhereABlockEnds) {
  const Words statements{"add.s32 %r1, %r2, 4",
                         "ld.const.u8 %r1, [a_table_with_a_long_name+1]",
                         "alloca.u64 %rd1, %rd2",
                         "setp.eq.s32 %p1, %r1, 0",
                         "mov.u64 %rd1,\n\tb",
                         "setmaxnreg.inc.sync.aligned.u32 96",
                         ".shared .b8 tile[64]",
                         "call.uni leaf",
                         "bra $L__BB0_1",
                         "$L__BB0_1:\n\tmov.u64 %rd1, brackets",
                         "ret"};
  for (const std::string_view separator : {";\n\t", ";", ";\r\n    ", ";\n\t@%p1 "}) {
    for (std::size_t shift = 0; shift < 32; ++shift) {
      std::string text =
          ".version 8.0 .target sm_90a .const .b8 a_table_with_a_long_name[2], b[1], r1[1], "
          "brackets[1];"
          ".func leaf() { ret; } .entry kernel() { mov.u32 %r1, 0";
      for (const std::string& statement : statements)
        text += std::string(shift, ' ') + std::string(separator) + statement;
      text += "; }";
      SCOPED_TRACE(text);
      const Image image = read_ptx(text, false);
      const Function& kernel = image.functions.at(1);
      EXPECT_EQ(kernel.variables, (std::vector<Index>{0, 1, 3}));
      EXPECT_EQ(kernel.calls, std::vector<Index>{0});
      EXPECT_TRUE(kernel.uses_alloca && kernel.sets_registers);
      EXPECT_EQ(image.variables.at(4).mangled, "tile");
    }
  }
}

/// Returns all that the reader takes from the bodies of functions.
auto facts_of_bodies(const std::string& text) {
  const Image image = read_ptx(text, false);
  const auto facts_of = [&](const Function& f) {
    return std::tuple(f.calls, f.variables, f.indirect_calls, f.prototype, f.uses_alloca,
                      f.sets_registers, f.declared_at, image.variables.size());
  };
  std::vector<decltype(facts_of(Function{}))> facts;
  for (const Function& function : image.functions) facts.push_back(facts_of(function));
  return facts;
}

// The search passes over an operation only where `;`, a line end and a tab come before it. With a
// space for the tab, the reader sees every operation.
TEST(Ptx, SkippingPlainOperationsChangesNothing) {
  constexpr std::string_view operations =
      "abs activemask add addc alloca and applypriority atom bar barrier bfe bfi bfind bmsk bra "
      "brev brkpt brx call clusterlaunchcontrol clz cnot copysign cos cp createpolicy cvt cvta "
      "discard div dp2a dp4a elect ex2 exit fence fma fns getctarank griddepcontrol isspacep "
      "istypep ld ldmatrix ldu lg2 lop3 mad mad24 madc mapa match max mbarrier membar min mma mov "
      "movmatrix mul mul24 multimem nanosleep neg not or pmevent popc prefetch prefetchu prmt rcp "
      "red redux rem ret rsqrt sad selp set setmaxnreg setp shf shfl shl shr sin slct sqrt st "
      "stackrestore stacksave stmatrix sub subc suld suq sured sust szext tanh tcgen05 tensormap "
      "testp tex tld4 trap txq vote wgmma wmma xor";
  for (const std::string_view operation : split(operations, ' ')) {
    for (const char* rest : {".u32 %r1, %r2", ".uni leaf", ".u64 %rd1, [table+4]", " leaf"}) {
      const std::string text =
          ".version 8.0 .target sm_90a .const .b8 table[8]; .func leaf() { ret; }\n"
          ".entry kernel() {\n\tmov.u32 %r1, 0;\n\t" +
          std::string(operation) + rest + ";\n\tadd.s32 %r1, %r1, 12345678;\n\tret;\n}\n";
      EXPECT_EQ(facts_of_bodies(text), facts_of_bodies(replace_all(text, "\t", " "))) << text;
    }
  }
}

}  // namespace
}  // namespace cuda_budget
