#include "figures/analyse.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

/// Function 0 is a kernel. Each has 24 registers and a frame of 8 bytes.
Unit unit_of_functions(std::size_t count) {
  Unit unit;
  Image& image = unit.images.emplace_back();
  image.arch = {80};
  image.relocatable = true;
  for (std::size_t i = 0; i < count; ++i) {
    Function& function = image.functions.emplace_back();
    function.mangled = "f" + std::to_string(i);
    function.kernel = i == 0;
    function.registers = 24;
    function.frame = 8;
    function.literals = 0;
    function.spills = Spills{4, 4};
  }
  return unit;
}

Kernel first_kernel(const Unit& unit) {
  return analyse(link_source({&unit}, {80}, ModuleKind::rdc, nullptr)).kernels.at(0);
}

TEST(Analyse, CallChainOneHundredThousandDeep) {
  constexpr Index depth = 100'000;
  Unit unit = unit_of_functions(depth);
  auto& functions = unit.images.front().functions;
  for (Index i = 0; i + 1 < depth; ++i) functions[i].calls = {i + 1};
  functions.back().registers = 200;
  const Kernel kernel = first_kernel(unit);
  EXPECT_EQ(kernel.registers, 200U);
  EXPECT_EQ(kernel.stack, 8U * depth);
  EXPECT_EQ(kernel.spill_stores, 4U * depth);
  EXPECT_EQ(registers_from(kernel).back(), "f99999");
  EXPECT_LT(registers_from(kernel).size(), 100U);
}

TEST(Analyse, GraphDenseWithCycles) {
  constexpr Index count = 700;
  Unit unit = unit_of_functions(count);
  for (Function& function : unit.images.front().functions) {
    for (Index callee = 1; callee < count; ++callee) function.calls.push_back(callee);
  }
  unit.images.front().functions[321].registers = 99;
  const Kernel kernel = first_kernel(unit);
  EXPECT_EQ(kernel.stack_state, StackState::unbounded);
  EXPECT_EQ(registers_from(kernel), (Words{"f0", "f321"}));
  EXPECT_EQ(kernel.spill_stores, 4U * count);
}

TEST(Analyse, DiamondCountsItsSharedCalleeOnceAndTakesTheDeeperSide) {
  Unit unit = unit_of_functions(5);
  auto& functions = unit.images.front().functions;
  functions[0].calls = {1, 2};
  functions[1].calls = functions[2].calls = {3};
  functions[2].frame = 100;
  functions[4].registers = 255;  // Nothing calls it.
  const Kernel kernel = first_kernel(unit);
  EXPECT_EQ(kernel.stack, 116U);
  EXPECT_EQ(kernel.stack_path.at(1).name, "f2");
  EXPECT_EQ(kernel.spill_stores, 16U);
  EXPECT_EQ(kernel.registers, 24U);
}

}  // namespace
}  // namespace cuda_budget
