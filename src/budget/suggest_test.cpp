#include "budget/suggest.hpp"

#include "unit/edited_project.hpp"

namespace cuda_budget {
namespace {

std::string suggestion_that_passes(const Measured& measured) {
  Criteria criteria;
  std::string text;
  for (const Words& call : suggested_calls(measured)) {
    criteria.rules.push_back(parse_rule(call));
    text += call_text("app", call);
  }
  EXPECT_EQ(judge(measured, criteria).verdict, Verdict::pass) << text;
  return text;
}

TEST(Suggest, AnOutlierGetsACallOfItsOwn) {
  const OutlinedProject project{
      {{"k.cu",
        {{"a", 30}, {"b", 32}, {"cub::@::gemm<1>", 200, 800}, {"cub::@::gemm<2>", 250}},
        {{"table", 62000}}}}};
  EXPECT_EQ(suggestion_that_passes(project.measured()),
            "cuda_budget(app CMEM 64K GMEM 1K REGS 40 SMEM 1K STACK 0 SPILLS 0)\n"
            "cuda_budget(app KERNELS \"cub::*::gemm<*>\" REGS 255 STACK 880)\n");
}

TEST(Suggest, WhatHasNoFigureGetsNoLimit) {
  Measured measured = OutlinedProject{{{"k.cu", {{"STACK"}, {"b"}}}}, {{80}, {90}}}.measured();
  measured.modules[0].kernels[0].stack.reset();
  measured.modules[0].kernels[0].stack_state = StackState::unbounded;
  measured.modules[1].kernels[1].spill_stores.reset();
  const std::string text = suggestion_that_passes(measured);
  EXPECT_TRUE(contains(text, "cuda_budget(app ARCHS sm_80 SPILLS 0)")) << text;
  EXPECT_TRUE(contains(text, "KERNELS \"STAC?\" EXEMPT REGS 32")) << text;
}

TEST(Suggest, AHeavyInstanceLeavesTheLightOnesGuarded) {
  const OutlinedProject project{
      {{"k.cu", {{"a", 30}, {"k<1>", 32}, {"k<2>", 30}, {"k<float*>", 250}}}}};
  EXPECT_EQ(suggestion_that_passes(project.measured()),
            "cuda_budget(app CMEM 1K GMEM 1K REGS 40 SMEM 1K STACK 0 SPILLS 0)\n"
            "cuda_budget(app KERNELS \"k<float?>\" REGS 255)\n");
}

TEST(Suggest, NoCallRepeatsTheGeneralOne) {
  const OutlinedProject project{{{"k.cu", {{"a", 30, 4}, {"b", 30, 4}, {"c", 30, 8}}}}};
  EXPECT_FALSE(contains(suggestion_that_passes(project.measured()), "KERNELS"));
}

}  // namespace
}  // namespace cuda_budget
