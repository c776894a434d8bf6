#include "source/variables.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

constexpr const char* source = R"(__device__ float load(const float* p) { return *p; }
__device__ void add(float (&to)[8], float x) { to[0] += x; }
template <int N> __global__ void __launch_bounds__(128) k(float* out, Tile<float, 2> tile) {
  float sums[8][N] = {}, other[8];
  __shared__ float staged[32];
  for (int i = 0; i < 8; ++i) sums[i][0] = load(out + i);
  add(other, 1);
  float* row = sums[1];
  row[2] = out[0] *
           out[1];
  out[0] = sums[0][0] <= 1;
  staged[0] = 2;
  asm volatile("mma" : "+f"(other[0]) : "f"(sums[0][0]));
  float a = out[0], b = out[1];
})";

std::string name_at(const std::vector<std::pair<std::uint64_t, const char*>>& frames,
                    std::size_t frames_left, bool is_integer = false) {
  const Outline outline("k.cu", source);
  ValueSite site{{}, frames_left, false, false, is_integer};
  for (const auto& [line, function] : frames) site.chain.push_back({{"k.cu", line}, function});
  const auto found =
      VariableFinder([&](const std::string& /*file*/) { return &outline; }).variable_of(site);
  return found ? formatted("{}{} at {}", found->name, found->extents,
                           found->declared_at.line.value_or(0))
               : "";
}

TEST(Variables, AValueIsFollowedThroughReturnsReferencesAndPointers) {
  EXPECT_EQ(name_at({{1, "load"}, {6, ""}}, 2), "sums[8][N] at 4");
  EXPECT_EQ(name_at({{2, "add"}, {7, ""}}, 2), "other[8] at 4");
  EXPECT_EQ(name_at({{10, ""}}, 1), "sums[8][N] at 4");
  EXPECT_EQ(name_at({{13, ""}}, 1), "other[8] at 4");
}

TEST(Variables, ALoadThatALoopKeepsIsNotTheSumThatItFeeds) {
  const Outline outline("k.cu", "void k(float* p) {\n float sum = 0;\n sum += p[0];\n}");
  const VariableFinder finder([&](const std::string& /*file*/) { return &outline; });
  ValueSite site{.chain = {{{"k.cu", 3}, ""}}, .is_carried = true};
  EXPECT_EQ(finder.variable_of(site).value_or(NamedVariable{}).name, "sum");
  site.is_load = true;
  EXPECT_FALSE(finder.variable_of(site));
}

TEST(Variables, ASlotOfTheStackGoesToTheVariableThatFillsIt) {
  const Outline outline("k.cu",
                        "void k(int i) {\n State state; Word m[64];\n reset(&state);\n"
                        " m[i] = state.data[i];\n}");
  const VariableFinder finder([&](const std::string& /*file*/) { return &outline; });
  const auto owner_of = [&](std::uint64_t bytes) {
    return finder.variable_in_frame({{{"k.cu", 3}, ""}}, {{{"k.cu", 4}, ""}}, bytes)
        .value_or(NamedVariable{})
        .name;
  };
  EXPECT_EQ(owner_of(256), "m");
  EXPECT_EQ(owner_of(112), "state");
}

TEST(Variables, ALoopsCounterIsNotWhatItsBodyAssignsTo) {
  for (const std::string lead : {"", "_Pragma(\"unroll\")", "UNROLL", "UNROLL_BY(4)", "else"}) {
    const Outline outline("k.cu", "= void k(float* p) {\n float held[8];\n" + lead +
                                      " for (int i = 0; i < 8; ++i) held[i] = p[i];\n}");
    const VariableFinder finder([&](const std::string& /*file*/) { return &outline; });
    EXPECT_EQ(finder.variable_of({{{{"k.cu", 3}, ""}}, 1}).value_or(NamedVariable{}).name, "held")
        << lead;
    EXPECT_FALSE(finder.variable_of({{{{"k.cu", 1}, ""}}, 1})) << "A stray `=` has no target.";
  }
}

TEST(Variables, NoNameIsGivenWithoutEvidence) {
  EXPECT_EQ(name_at({{6, ""}}, 0), "") << "It is only a step within its statement.";
  EXPECT_EQ(name_at({{6, ""}}, 1, true), "") << "It is an address.";
  EXPECT_EQ(name_at({{11, ""}}, 1), "") << "It goes to global memory.";
  EXPECT_EQ(name_at({{12, ""}}, 1), "") << "It goes to shared memory.";
  EXPECT_EQ(name_at({{14, ""}}, 1), "") << "The line has two variables.";
}

}  // namespace
}  // namespace cuda_budget
