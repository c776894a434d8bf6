#include "binary/host/host_object.hpp"

#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

DeviceObject opened_sample(const std::string& name) {
  return open_device_file(sample_binary(name)).at(0);
}

TEST(HostObject, TellsItsSourceAndWhetherItAwaitsALink) {
  const DeviceObject whole = opened_sample("whole.o");
  ASSERT_EQ(whole.code.size(), 1U);
  EXPECT_EQ(whole.code[0].source, Location{"whole.cu"});
  EXPECT_FALSE(whole.code[0].relocatable);
  EXPECT_TRUE(opened_sample("caller.o").code.at(0).relocatable);
  EXPECT_TRUE(opened_sample("link.o").from_device_link);
  EXPECT_TRUE(opened_sample("host.o").code.empty());
}

TEST(HostObject, ALibraryKeepsLinkInputsBesideItsFinalCode) {
  const DeviceObject library = opened_sample("libcuda12.so");
  EXPECT_TRUE(library.host_linked);
  EXPECT_EQ(library.code.size(), 4U);
  EXPECT_EQ(std::ranges::count_if(library.code, &DeviceCode::relocatable), 2);
}

}  // namespace

}  // namespace cuda_budget
