#include "names/stable_names.hpp"

#include <gtest/gtest.h>

#include "names/names.hpp"

namespace cuda_budget {
namespace {

TEST(StableNames, TagsAndLambdaNumbersGo) {
  const StableName stable = stable_name(
      "cub::CUB_300001_SM_800_900::each<thrust::THRUST_300001_SM_800_NS::p, f()::{lambda(int)#12}>",
      "");
  EXPECT_EQ(stable.name, "cub::each<thrust::p, f()::{lambda(int)}>");
  EXPECT_EQ(stable.numbers, std::vector<std::uint64_t>{12});
  EXPECT_EQ(without_version_tags("cuda::std::__4::plus<mine::CUB_tools::x>"),
            "cuda::std::plus<mine::CUB_tools::x>");
}

TEST(StableNames, ANameTooLongToDemangleKeepsItsChecksum) {
  const auto stable_with = [](const std::string& tag, char last) {
    const std::string mangled =
        formatted("_ZN3cub{}{}4scanI1200{}{}EEvv", tag.size(), tag, std::string(1199, 'x'), last);
    return stable_name(readable(mangled).name, mangled).name;
  };
  EXPECT_TRUE(stable_with("CUB_300001_SM_800", 'a').starts_with("cub::scan<...#"));
  EXPECT_EQ(stable_with("CUB_300001_SM_800", 'a'), stable_with("CUB_300100_SM_800_900", 'a'));
  EXPECT_NE(stable_with("CUB_300001_SM_800", 'a'), stable_with("CUB_300001_SM_800", 'b'));
}

}  // namespace
}  // namespace cuda_budget
