#include "figures/register_caps.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

const ArchLimits& ampere_limits() { return *limits_of(Arch{80}); }

TEST(RegisterCaps, ALaunchBoundKeepsItsBlockSize) {
  // 65,536 registers / (128 threads x 8 blocks) = 64.
  EXPECT_EQ(capping_attributes(ampere_limits(), {{128, {}, {}, {}}, 64}),
            (LaunchAttributes{128, 8, {}, {}}));
  EXPECT_EQ(capping_attributes(ampere_limits(), {{256, 1, 4, {}}, 100}),
            (LaunchAttributes{256, 3, 4, {}}));
}

TEST(RegisterCaps, ABoundThatCannotReachTheCapGivesWayToMaxnreg) {
  // 32 blocks of 32 threads still leave each thread 64 registers.
  EXPECT_EQ(capping_attributes(ampere_limits(), {{32, {}, {}, {}}, 48}),
            (LaunchAttributes{{}, {}, {}, 48}));
  EXPECT_EQ(capping_attributes(ampere_limits(), {{32, {}, {}, {}}, 48, false}), std::nullopt);
}

TEST(RegisterCaps, NoCapGoesBelowTheFloor) {
  EXPECT_EQ(capping_attributes(ampere_limits(), {{}, 16}), std::nullopt);
  EXPECT_EQ(capping_attributes(ampere_limits(), {{}, 24}), (LaunchAttributes{{}, {}, {}, 24}));
}

TEST(RegisterCaps, LooseningStartsWithTheLeastChange) {
  const std::vector<LaunchAttributes> fewer_blocks{
      {256, 3, {}, {}}, {256, 2, {}, {}}, {256, 1, {}, {}}};
  EXPECT_EQ(looser_attributes(ampere_limits(), {256, 4, {}, {}}), fewer_blocks);
  EXPECT_EQ(looser_attributes(ampere_limits(), {{}, {}, {}, 40}).front().max_registers, 48U);
  EXPECT_TRUE(looser_attributes(ampere_limits(), {1024, 1, {}, {}}).empty());
  EXPECT_TRUE(looser_attributes(ampere_limits(), {}).empty());
}

}  // namespace
}  // namespace cuda_budget
