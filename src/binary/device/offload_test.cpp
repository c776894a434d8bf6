#include "binary/device/offload.hpp"

#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

/// The section holds two binaries, for sm_80 and sm_90.
std::string offload_sample() { return read_file(sample_binary("clang-caller.offload")); }

TEST(Offload, OneUnitHoldsAnImageForEachGpu) {
  const std::string section = offload_sample();
  ASSERT_EQ(split_offload_units(section).size(), 1U);
  const std::vector<FatbinEntry> images = read_offload_unit(section);
  ASSERT_EQ(images.size(), 2U);
  EXPECT_EQ(images[0].arch.name() + images[1].arch.name(), "sm_80sm_90");
  EXPECT_EQ(images[0].code, Code::machine);
  EXPECT_EQ(images[0].stored_size + images[1].stored_size, section.size());
}

TEST(Offload, AGpuThatComesAgainStartsTheNextUnit) {
  const std::string one = offload_sample();
  const std::string joined = one + std::string(8, '\0') + one;
  EXPECT_EQ(split_offload_units(joined), (std::vector<std::string_view>{one, one}));
}

TEST(Offload, OtherVendorsCodeIsLeftOut) {
  EXPECT_TRUE(split_offload_units(replace_all(offload_sample(), "nvptx64", "amdgcn-")).empty());
}

TEST(Offload, DamageAndNewerVersionsAreRefused) {
  std::string section = offload_sample();
  EXPECT_NE(error_from([&] { split_offload_units(section.substr(0, section.size() - 9)); }), "");
  section[4] = 2;
  EXPECT_TRUE(contains(error_from([&] { split_offload_units(section); }), "version 2 is unknown"));
}

}  // namespace
}  // namespace cuda_budget
