#include "support/per_thread.hpp"

#include <memory>
#include <thread>

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

TEST(PerThread, AValueIsItsThreadsOwnAndEndsWithIt) {
  const auto shared = std::make_shared<int>();
  std::thread([&] {
    const ThreadScope scope;
    of_this_thread<std::shared_ptr<int>>() = shared;
    EXPECT_EQ(shared.use_count(), 2);
  }).join();
  EXPECT_EQ(shared.use_count(), 1);
  EXPECT_EQ(of_this_thread<std::shared_ptr<int>>(), nullptr);
}

}  // namespace

}  // namespace cuda_budget
