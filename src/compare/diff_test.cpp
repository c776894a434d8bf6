#include "compare/diff.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

Snapshot::Kernel entry(const char* signature, const char* source, Size registers) {
  Snapshot::Kernel kernel{"k", signature, {source}, {80}, {}, {}, {}};
  kernel.figures[Resource::regs] = {registers};
  return kernel;
}

TEST(Diff, AKernelThatMovesOrGainsAnArgumentIsStillItself) {
  Snapshot before;
  Snapshot after;
  before.kernels = {entry("(int)", "a.cu", 10), entry("(float)", "a.cu", 20)};
  after.kernels = {entry("(int, int)", "b.cu", 15), entry("(float)", "b.cu", 20)};
  const Diff diff = compare(before, after);
  ASSERT_EQ(diff.kernels.size(), 1U);
  EXPECT_EQ(diff.kernels.front().figures.at(0).before.value, 10U);
  EXPECT_EQ(diff.kernels.front().figures.at(0).after.value, 15U);
}

TEST(Diff, LosingABoundIsARegression) {
  EXPECT_TRUE(is_regression({Resource::stack, {16}, {std::nullopt, true}}));
  EXPECT_FALSE(is_regression({Resource::stack, {std::nullopt, true}, {16}}));
  EXPECT_TRUE(is_regression({Resource::threads, {1024}, {768}}));
}

}  // namespace
}  // namespace cuda_budget
