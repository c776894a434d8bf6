#include "support/parallel.hpp"

#include <atomic>
#include <thread>

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

TEST(Parallel, AnInnerLoopStaysOnItsThread) {
  std::atomic<int> done = 0;
  for_each_index(8, [&](std::size_t /*outer*/) {
    const auto thread = std::this_thread::get_id();
    for_each_index(100, [&](std::size_t /*inner*/) {
      std::this_thread::yield();
      if (std::this_thread::get_id() == thread) ++done;
    });
  });
  EXPECT_EQ(done, 800);
}

}  // namespace

}  // namespace cuda_budget
