#include "figures/launch_faults.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

Kernel launched_with(Size threads, Size dynamic_shared = 0) {
  Kernel kernel;
  kernel.mangled = "k";
  kernel.registers = 32;
  kernel.shared = 0;
  kernel.are_launches_read = true;
  Launch& launch = kernel.launches.emplace_back();
  launch.grid = {8, 1, 1};
  launch.block = {threads, 1, 1};
  launch.dynamic_shared = dynamic_shared;
  return kernel;
}

Launch judged(Kernel kernel, unsigned arch = 90) {
  judge_launches(kernel, Arch{arch});
  return kernel.launches.front();
}

TEST(LaunchFaults, ABlockMayTakeAllRegistersButNoMore) {
  Kernel kernel = launched_with(1024);
  kernel.registers = 64;  // 64 x 1,024 is all 65,536.
  EXPECT_FALSE(judged(kernel).fault);
  kernel.registers = 65;
  EXPECT_EQ(judged(kernel).fault, LaunchFault::registers);
}

TEST(LaunchFaults, AnExtentThatIsNotKnownIsNoFaultUnlessTheOthersAreEnough) {
  Kernel kernel = launched_with(1024);
  kernel.launches[0].block[1].reset();
  EXPECT_FALSE(judged(kernel).fault);
  kernel.launches[0].block[2] = 2;
  EXPECT_EQ(judged(kernel).fault, LaunchFault::block_shape);
}

TEST(LaunchFaults, StaticSharedMemoryCountsTowardsTheOptIn) {
  Kernel kernel = launched_with(128, 49152);
  EXPECT_FALSE(judged(kernel).fault);
  kernel.shared = 4;
  EXPECT_EQ(judged(kernel).fault, LaunchFault::no_opt_in);
  kernel.launches[0].opt_ins.dynamic_shared = 49151;
  EXPECT_EQ(judged(kernel).fault, LaunchFault::small_opt_in);
  kernel.launches[0].opt_ins.may_allow_any_shared = true;
  EXPECT_FALSE(judged(kernel).fault);
}

TEST(LaunchFaults, ABadClusterDecidesTheErrorAsItDoesForTheDriver) {
  Kernel kernel = launched_with(128, 100000);
  kernel.cluster = Extents{3, 1, 1};
  EXPECT_EQ(judged(kernel).fault, LaunchFault::cluster_grid);
}

TEST(LaunchFaults, ALaunchThatWorksOnAnotherArchitectureIsNoError) {
  std::vector<Module> modules(2);
  Kernel kernel = launched_with(128, 120000);  // sm_86 allows 101,376 bytes, and sm_90 232,448.
  kernel.launches[0].opt_ins.dynamic_shared = 120000;
  modules[0].arch = Arch{86};
  modules[1].arch = Arch{90};
  for (Module& module : modules) module.kernels = {kernel};
  judge_launches(modules);
  EXPECT_EQ(modules[0].kernels[0].launches[0].excuse, Excuse::other_arch);
  EXPECT_EQ(modules[0].kernels[0].launch_errors, 0U);
  modules.pop_back();
  judge_launches(modules);
  EXPECT_EQ(modules[0].kernels[0].launch_errors, 1U);
}

TEST(LaunchFaults, HostCodeThatWasNotReadGivesNoCount) {
  Kernel kernel;
  judge_launches(kernel, Arch{90});
  EXPECT_FALSE(kernel.launch_errors);
}

}  // namespace
}  // namespace cuda_budget
