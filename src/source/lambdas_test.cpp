#include "source/lambdas.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

constexpr std::string_view two_lambdas = R"(# 1 "flux.cu"
void advance(double* v, Grid grid, int unused) {
  each([=] __attribute__((device)) (int i) { v[i] = 0; });
  Limits limits = grid.limits;
  each([=] __attribute__((device)) (int i) { v[i] = limits.bound[i]; });
}
)";

TEST(Lambdas, TheNumberInTheTypeChoosesAmongThoseOfAFunction) {
  const Lambda second =
      find_lambda(two_lambdas, "advance(double*, Grid, int)::{lambda(int)#2}").value_or(Lambda{});
  EXPECT_EQ(second.at, (Location{"flux.cu", 4}));
  EXPECT_EQ(second.captures, (Words{"v", "limits"}));
}

TEST(Lambdas, OneThatTheSourceDoesNotShowIsNotGuessed) {
  EXPECT_FALSE(find_lambda(two_lambdas, "advance(double*, Grid, int)::{lambda(int)#3}"));
  EXPECT_FALSE(find_lambda(two_lambdas, "other()::{lambda(int)#1}"));
  EXPECT_FALSE(find_lambda(two_lambdas, "Grid"));
}

}  // namespace
}  // namespace cuda_budget
