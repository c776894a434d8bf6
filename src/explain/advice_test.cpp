#include "explain/advice.hpp"

#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

TEST(Advice, IsOnlyForSymbolsThatTheUserCanChange) {
  const auto advice_on = [](const std::string& name, Size bytes) {
    Module module = sample_target(bytes).modules.front();
    module.constant.symbols.front().name = name;
    return advise(module, Resource::cmem, {});
  };
  EXPECT_EQ(advice_on("table", 32768).size(), 1U);
  EXPECT_TRUE(advice_on("kokkos_impl_cuda_constant_memory_buffer", 32768).empty());
  EXPECT_TRUE(advice_on("thrust::placeholders::_1", 1).empty());
}

}  // namespace
}  // namespace cuda_budget
