#include "figures/occupancy.hpp"

#include <cuda_occupancy.h>

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

/// None if the toolkit's calculator does not know the architecture.
std::optional<Size> blocks_by_toolkit(const ArchLimits& limits, const Demand& demand,
                                      Size threads) {
  cudaOccDeviceProp device;
  device.computeMajor = static_cast<int>(limits.number / 10);
  device.computeMinor = static_cast<int>(limits.number % 10);
  device.maxThreadsPerBlock = 1024;
  device.maxThreadsPerMultiprocessor = static_cast<int>(limits.threads);
  device.regsPerBlock = static_cast<int>(limits.registers_per_block);
  device.regsPerMultiprocessor = 65536;
  device.warpSize = 32;
  device.sharedMemPerBlock = 49152;
  device.sharedMemPerMultiprocessor = limits.shared;
  device.sharedMemPerBlockOptin = limits.shared_per_block;
  device.reservedSharedMemPerBlock = limits.reserved_shared();
  device.numSms = 1;
  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = 1024;
  kernel.numRegs = static_cast<int>(demand.registers);
  kernel.sharedSizeBytes = demand.shared;
  kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  kernel.maxDynamicSharedSizeBytes = demand.dynamic_shared;
  kernel.numBlockBarriers = static_cast<int>(demand.barriers);
  const cudaOccDeviceState state;
  cudaOccResult result{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state,
                                              static_cast<int>(threads),
                                              demand.dynamic_shared) != CUDA_OCC_SUCCESS) {
    return std::nullopt;
  }
  return result.activeBlocksPerMultiprocessor;
}

std::vector<Demand> varied_demands() {
  std::vector<Demand> demands;
  for (Size registers = 1; registers <= 255; registers += registers < 136 ? 1 : 7) {
    demands.push_back({registers, registers * 193 % 49152, 0, registers % 17, {}, {}});
    demands.push_back({registers, 0, registers % 3 == 0 ? registers * 997 : 0, 0, {}, {}});
  }
  return demands;
}

TEST(Occupancy, AgreesWithTheToolkitsCalculator) {
  std::size_t known = 0;
  for (const ArchLimits& limits : known_archs()) {
    if (!blocks_by_toolkit(limits, {32, 0, 0, 0, {}, {}}, 32)) continue;
    ++known;
    for (const Demand& demand : varied_demands()) {
      for (const Size threads :
           {1U, 32U, 64U, 96U, 100U, 160U, 256U, 384U, 416U, 640U, 768U, 1000U, 1024U}) {
        ASSERT_EQ(resident_blocks(limits, demand, threads),
                  blocks_by_toolkit(limits, demand, threads))
            << "sm_" << limits.number << ", " << demand.registers << " registers, " << threads
            << " threads";
      }
    }
  }
  EXPECT_GE(known, 15U);  // All up to sm_90, which every supported toolkit knows.
}

TEST(Occupancy, SheddingWhatItSaysIsEnoughAndNeeded) {
  for (const ArchLimits& limits : known_archs()) {
    for (const Demand& demand : varied_demands()) {
      const Occupancy now = occupancy_of(limits, demand, 128);
      if (!now.next_percent) continue;
      const auto blocks_after = [&](Size registers, Size shared) {
        return resident_blocks(limits,
                               {demand.registers - registers,
                                demand.shared + demand.dynamic_shared - shared,
                                0,
                                demand.barriers,
                                {},
                                {}},
                               128);
      };
      ASSERT_GT(blocks_after(now.shed_registers, now.shed_shared), now.blocks);
      ASSERT_TRUE(now.shed_registers == 0 ||
                  blocks_after(now.shed_registers - 1, now.shed_shared) == now.blocks);
      ASSERT_TRUE(now.shed_shared == 0 ||
                  blocks_after(now.shed_registers, now.shed_shared - 1) == now.blocks);
    }
  }
}

TEST(Occupancy, StackReservationSeenOnAnH100) {
  EXPECT_EQ(reserved_for_stack(*limits_of({90}), 65536), Size{16632} << 20U);
}

}  // namespace
}  // namespace cuda_budget
