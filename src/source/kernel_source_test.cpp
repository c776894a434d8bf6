#include "source/kernel_source.hpp"

#include <gtest/gtest.h>

#include "source/lambdas.hpp"

namespace cuda_budget {
namespace {

TEST(KernelSource, AnAttributeReplacesTheBoundInEveryDeclaration) {
  EXPECT_EQ(
      with_kernel_attributes(
          "__attribute__((global)) void k(int);\n__attribute__((global)) void other() {}\n"
          "template <int N> __attribute__((launch_bounds(N,\n2))) __attribute__((global)) void "
          "k(int) {}",
          "ns::k<4>", {{}, {}, {}, 64}),
      "__attribute__((maxnreg(64))) __attribute__((global)) void k(int);\n"
      "__attribute__((global)) void other() {}\n"
      "template <int N> \n __attribute__((maxnreg(64))) __attribute__((global)) void k(int) {}");
  EXPECT_EQ(with_kernel_attributes("void k(int) {}", "k", {}), std::nullopt);
}

TEST(KernelSource, GridConstantGoesOnTheRightArgument) {
  constexpr std::string_view source =
      "__attribute__((global)) void k(A<const B, C> a, const D d) {}";
  EXPECT_EQ(with_grid_constant(source, "k", 1),
            "__attribute__((global)) void k(const __attribute__((grid_constant)) A<const B, C> a, "
            "const D d) {}");
  EXPECT_EQ(with_grid_constant(source, "k", 2),
            "__attribute__((global)) void k(A<const B, C> a, __attribute__((grid_constant)) const "
            "D d) {}");
}

TEST(KernelSource, ALineIsGivenOnlyForTheOneDefinition) {
  EXPECT_EQ(kernel_line("/* __global__ void k() {}\n*/ __global__ void k();\n"
                        "__global__ void __launch_bounds__(128, 1)\nk() {}",
                        "k"),
            4U);
  EXPECT_EQ(kernel_line("__global__ void k(int) {}\n__global__ void k(float) {}", "k"),
            std::nullopt);
}

TEST(Lambdas, AreFoundByParametersAndNumber) {
  constexpr std::string_view source = R"(# 1 "a.cu"
void step(float* v, const Grid& grid) {
  Table table = make(); int unused = 0;
  auto host = [&](int i) { return i; };
  each([=] __attribute__((device)) (long i) { v[i] = 0; });
  each([=] __attribute__((device)) (const int i) { v[i] = table.grid[i]; });
})";
  const Lambda second =
      find_lambda(source, "For<step(float*, Grid const&)::{lambda(int)#2}>").value_or(Lambda{});
  EXPECT_EQ(second.at, (Location{"a.cu", 5}));
  EXPECT_EQ(second.captures, (Words{"v", "table"}));
  EXPECT_EQ(find_lambda(source, "step(float*)::{lambda(long)#1}").value_or(Lambda{}).at.line, 4U);
  EXPECT_FALSE(find_lambda(source, "step(float*)::{lambda(int)#1}").has_value());
}

}  // namespace
}  // namespace cuda_budget
