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

/// Whether the first kernel is taken to have become the second, in one file.
bool are_joined(const std::pair<const char*, const char*>& first,
                const std::pair<const char*, const char*>& second) {
  Snapshot before;
  Snapshot after;
  before.kernels = {entry(first.second, "a.cu", 10)};
  after.kernels = {entry(second.second, "a.cu", 20)};
  before.kernels[0].name = first.first;
  after.kernels[0].name = second.first;
  return compare(before, after).kernels.size() == 1;
}

TEST(Diff, AKernelIsFollowedIntoANamespaceWithItsTypes) {
  EXPECT_TRUE(are_joined({"k", "(Grid const*, int)"}, {"sim::k", "(sim::Grid const*, int)"}));
  EXPECT_TRUE(are_joined({"each<Zero>", ""}, {"sim::each<(anonymous namespace)::Zero>", ""}));
  EXPECT_FALSE(are_joined({"k", "(Grid)"}, {"sim::k", "(Mesh)"}));
}

TEST(Diff, AnotherFunctorMakesAnotherKernel) {
  EXPECT_TRUE(are_joined({"each<Zero, 128u, float>", ""}, {"each<Zero, 256u, __half>", ""}));
  EXPECT_FALSE(are_joined({"each<Zero, 128>", ""}, {"each<Histogram, 128>", ""}));
  EXPECT_FALSE(are_joined({"each<f()::{lambda(int)#1}>", ""}, {"each<g()::{lambda(int)#1}>", ""}));
}

TEST(Diff, NamesakesOfDifferentSizesAreComparedByFile) {
  Snapshot before;
  before.modules = {{{}, {80}, {}, {}}};
  before.symbols = {{"table", {"a.cu"}, {}, {80}, Resource::cmem, 4000},
                    {"table", {"b.cu"}, {}, {80}, Resource::cmem, 200}};
  Snapshot after = before;
  after.symbols[0].bytes = 20000;
  after.symbols[1].source = {"renamed.cu"};
  const std::vector<SymbolChange> changes = compare(before, after).modules.at(0).symbols;
  ASSERT_EQ(changes.size(), 1U);
  EXPECT_EQ(changes[0].source, Location{"a.cu"});
  EXPECT_EQ(changes[0].bytes_before, 4000U);
}

}  // namespace
}  // namespace cuda_budget
