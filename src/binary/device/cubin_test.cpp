#include "binary/device/cubin.hpp"

#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

TEST(Cubin, BothAbisGiveTheFiguresOfTheSource) {
  for (const auto& [name, major] : {std::pair("zstd.fatbin", 13U), {"lz4.fatbin", 12U}}) {
    const std::string bytes = read_file(sample_binary(name));
    const Image image = read_images({bytes, false, {}}).at(0);
    EXPECT_EQ(image.toolkit.value_or(Version{}).major, major);
    EXPECT_EQ(image.constant.size, 1000U);
    const Function& kernel = image.functions.at(0);
    EXPECT_TRUE(kernel.kernel);
    EXPECT_EQ(kernel.shared, 256U);
    EXPECT_EQ(kernel.launch_bound, 128U);
    EXPECT_EQ(kernel.params, sizeof(char*) + sizeof(int));
    EXPECT_EQ(kernel.barriers, 1U);
  }
}

TEST(Cubin, RelocatableCodeTellsItsCallsReadsAndLines) {
  const Image image = read_cubin(read_file(sample_binary("debug.cubin")));
  const auto kernel = std::ranges::find(image.functions, true, &Function::kernel);
  ASSERT_NE(kernel, image.functions.end());
  EXPECT_EQ(image.functions.at(kernel->calls.at(0)).mangled, "_Z5blendi");
  const Variable& read = image.variables.at(kernel->variables.at(0));
  EXPECT_EQ(read.mangled, "weights");
  EXPECT_EQ(read.size, 50 * sizeof(int));
  EXPECT_EQ(read.declared_at.value_or(Location{}).line, 1U);
  EXPECT_EQ(kernel->declared_at.value_or(Location{}).line, 4U);
}

}  // namespace

}  // namespace cuda_budget
