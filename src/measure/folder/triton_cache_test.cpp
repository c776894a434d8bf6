#include "measure/folder/triton_cache.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

constexpr std::string_view ir = R"(
  tt.func public @mm(%a: !tt.ptr<f16> {tt.divisibility = 16 : i32} loc("a"(#loc)), %n: i32 loc("n"(#loc))) {
    %x = tt.load %p : tensor<64x32x!tt.ptr<f16>> loc(#loc3)
    %i = tt.expand_dims %r : tensor<64x1xi32> loc(#loc4)
    tt.store %q, %z : tensor<64x128x!tt.ptr<f16>> loc(#loc5)
)";

TEST(TritonCache, AVariantIsNamedByItsTilesAndOptions) {
  EXPECT_TRUE(name_of_variant("mm", {4, 0, 3}, ir)
                  .starts_with("mm<64x128, 64x32, f16, warps=4, stages=3, #"));
  EXPECT_EQ(name_of_variant("mm", {8, 1024, {}, 2}, ""), "mm<warps=8, ctas=2, shared=1024>");
}

TEST(TritonCache, OnlyTheArgumentsTypesAndAssumptionsChangeTheName) {
  const std::string name = name_of_variant("mm", {4, 0, 3}, ir);
  EXPECT_EQ(name_of_variant("mm", {4, 512, 3},
                            replace_all(replace_all(ir, "#loc", "#loc9"), "%n", "%count")),
            name);
  EXPECT_NE(name_of_variant("mm", {4, 0, 3}, replace_all(ir, " {tt.divisibility = 16 : i32}", "")),
            name);
}

}  // namespace
}  // namespace cuda_budget
