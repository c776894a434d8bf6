// tests/binaries/launches.cpp, from two compilers for two processors, optimised and not.
#include "launches/launch_reader.hpp"

#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

class LaunchesOf : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    found_ = read_launches(read_file(sample_binary(std::string("launches-") + GetParam())),
                           [](std::string_view name) { return name.starts_with("kernel_"); })
                 .value_or(HostLaunches{});
  }

  [[nodiscard]] std::vector<Launch> all_of(const std::string& kernel) const {
    std::vector<Launch> launches;
    for (const auto& [name, launch] : found_.launches) {
      if (name == "kernel_" + kernel) launches.push_back(launch);
    }
    return launches;
  }
  [[nodiscard]] Launch one_of(const std::string& kernel) const {
    const std::vector<Launch> launches = all_of(kernel);
    EXPECT_EQ(launches.size(), 1U) << kernel;
    return launches.empty() ? Launch{} : launches.front();
  }
  [[nodiscard]] const HostLaunches& found() const { return found_; }

 private:
  HostLaunches found_;
};

TEST_P(LaunchesOf, ConstantsAreReadInEveryForm) {
  EXPECT_EQ(one_of("32x4").block, (Extents{32, 4, 1}));
  EXPECT_EQ(one_of("32x4").grid, (Extents{std::nullopt, 1, 1}));
  EXPECT_EQ(one_of("32x4").dynamic_shared, 100U);
  EXPECT_EQ(one_of("any_x2").block, (Extents{std::nullopt, 2, 1}));
  EXPECT_EQ(one_of("96").block, (Extents{96, 1, 1}));
  EXPECT_EQ(one_of("96").dynamic_shared, 200U);
  EXPECT_EQ(one_of("256").block, (Extents{256, 1, 1}));
  EXPECT_EQ(one_of("640_in_4").block, (Extents{640, 1, 1}));
  EXPECT_EQ(one_of("640_in_4").cluster, (Extents{4, 1, 1}));
  EXPECT_EQ(one_of("512").block, (Extents{512, 1, 1}));
  EXPECT_EQ(one_of("by_case").block, (Extents{32, 1, 1}));
}

TEST_P(LaunchesOf, AWrapperIsReadForEachCaller) {
  const std::vector<Launch> launches = all_of("64_or_128");
  ASSERT_EQ(launches.size(), 2U);
  EXPECT_EQ(launches[0].block[0], 64U);
  EXPECT_EQ(launches[0].opt_ins.dynamic_shared, 70000U);
  EXPECT_EQ(launches[1].block[0], 128U);
  EXPECT_EQ(launches[1].dynamic_shared, 80000U);
  EXPECT_TRUE(all_of("guarded").empty());
}

TEST_P(LaunchesOf, WhatMayHaveChangedIsUnknown) {
  for (const char* kernel : {"escaped", "kept_later", "in_struct", "in_array", "in_loop", "either"})
    EXPECT_EQ(one_of(kernel).block[0], std::nullopt) << kernel;
}

TEST_P(LaunchesOf, AChoiceByGpuIsSeen) {
  EXPECT_TRUE(one_of("chosen").follows_a_choice);
  EXPECT_FALSE(one_of("by_case").follows_a_choice);
  EXPECT_TRUE(found().asks_for_gpu);
}

INSTANTIATE_TEST_SUITE_P(Compilers, LaunchesOf,
                         testing::Values("gcc-x86-O0.o", "gcc-x86-O2.o", "gcc-arm-O0.o",
                                         "gcc-arm-O2.o", "clang-x86-O0.o", "clang-x86-O2.o",
                                         "clang-arm-O0.o", "clang-arm-O2.o", "x86.so", "arm.so"));

}  // namespace
}  // namespace cuda_budget
