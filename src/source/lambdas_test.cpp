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
  EXPECT_EQ(find_lambda(two_lambdas, "advance(double*, Grid, int)::{lambda(int)#2}"),
            (Location{"flux.cu", 4}));
}

TEST(Lambdas, AreFoundByParametersAndNumber) {
  constexpr std::string_view source = R"(# 1 "a.cu"
void step(float* v, const Grid& grid) {
  Table table = make(); int unused = 0;
  auto host = [&](int i) { return i; };
  each([=] __attribute__((device)) (long i) { v[i] = 0; });
  each([=] __attribute__((device)) (const int i) { v[i] = table.grid[i]; });
})";
  EXPECT_EQ(find_lambda(source, "For<step(float*, Grid const&)::{lambda(int)#2}>"),
            (Location{"a.cu", 5}));
  EXPECT_EQ(find_lambda(source, "step(float*)::{lambda(long)#1}"), (Location{"a.cu", 4}));
  EXPECT_FALSE(find_lambda(source, "step(float*)::{lambda(int)#1}"));
}

TEST(Lambdas, OneThatTheSourceDoesNotShowIsNotGuessed) {
  EXPECT_FALSE(find_lambda(two_lambdas, "advance(double*, Grid, int)::{lambda(int)#3}"));
  EXPECT_FALSE(find_lambda(two_lambdas, "other()::{lambda(int)#1}"));
  EXPECT_FALSE(find_lambda(two_lambdas, "Grid"));
}

}  // namespace
}  // namespace cuda_budget
