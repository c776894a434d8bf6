#include "binary/device/frame_pointer.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

std::string same_value(int reg) {
  return {'\x08', static_cast<char>(0x80 + reg), '\x80', '\x80', '('};
}
std::string rules_of_a_helper() { return same_value(2) + same_value(3) + "\x16\x80\x02"; }

Image image_of_a_kernel(const std::string& embedded_callee = "__internal_0_$__cuda_sm20_div_u64") {
  Image image;
  Function& kernel = image.functions.emplace_back();
  kernel.kernel = true;
  kernel.embedded.push_back({embedded_callee, {}});
  return image;
}

TEST(FramePointer, AHelpersReturnAddressIsNone) {
  EXPECT_FALSE(may_have_frame_pointer(same_value(1), image_of_a_kernel()));
  EXPECT_FALSE(
      may_have_frame_pointer(same_value(1) + "." + rules_of_a_helper(), image_of_a_kernel()));
}

TEST(FramePointer, AKernelsIsFoundBeforeAndAfterAHelper) {
  const std::string own = same_value(1) + same_value(2) + ".";
  for (const std::string& frames : {own, own + rules_of_a_helper(), rules_of_a_helper() + own})
    EXPECT_TRUE(may_have_frame_pointer(frames, image_of_a_kernel()));
}

TEST(FramePointer, TheUsersOwnCalleeMayHaveOne) {
  EXPECT_TRUE(may_have_frame_pointer(rules_of_a_helper(), image_of_a_kernel("_Z4growPi")));
  Image image = image_of_a_kernel();
  image.functions.emplace_back();
  EXPECT_TRUE(may_have_frame_pointer(rules_of_a_helper(), image));
}

TEST(FramePointer, CodeThatDoesNotTellMayHaveOne) {
  Image image = image_of_a_kernel();
  EXPECT_TRUE(may_have_frame_pointer("", image));
  image.relocatable = true;
  EXPECT_TRUE(may_have_frame_pointer(same_value(1), image));
}

}  // namespace
}  // namespace cuda_budget
