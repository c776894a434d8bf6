#include "binary/device/frame_pointer.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

// These are the initial rules of three entries, as ptxas 13.0 wrote them for sm_90.
constexpr std::string_view of_any_entry = "\x08\xff\x81\x80\x28\x08\x81\x80\x80\x28";
std::string plain_kernel() { return std::string(of_any_entry) + '\0'; }
std::string kernel_with_alloca() {
  return std::string(of_any_entry) + "\x08\x82\x80\x80\x28" + '\0';
}
std::string helper() {
  return std::string(of_any_entry) +
         "\x08\x82\x80\x80\x28\x08\x8c\x80\x80\x28\x16\x80\x82\x80\x28\x10\x03";
}

Image image_of_a_kernel(const std::string& embedded_callee = "__internal_0_$__cuda_sm20_div_u64") {
  Image image;
  Function& kernel = image.functions.emplace_back();
  kernel.kernel = true;
  kernel.embedded.push_back({embedded_callee, {}});
  return image;
}

TEST(FramePointer, AHelpersReturnAddressIsNone) {
  EXPECT_FALSE(may_have_frame_pointer(plain_kernel(), image_of_a_kernel()));
  EXPECT_FALSE(may_have_frame_pointer(plain_kernel() + helper(), image_of_a_kernel()));
}

TEST(FramePointer, AKernelsIsFoundBeforeAndAfterAHelper) {
  const std::string own = kernel_with_alloca();
  for (const std::string& frames : {own, own + helper(), helper() + own})
    EXPECT_TRUE(may_have_frame_pointer(frames, image_of_a_kernel()));
}

TEST(FramePointer, TheUsersOwnCalleeMayHaveOne) {
  EXPECT_TRUE(may_have_frame_pointer(helper(), image_of_a_kernel("_Z4growPi")));
  Image image = image_of_a_kernel();
  image.functions.emplace_back();
  EXPECT_TRUE(may_have_frame_pointer(helper(), image));
}

TEST(FramePointer, CodeThatDoesNotTellMayHaveOne) {
  Image image = image_of_a_kernel();
  EXPECT_TRUE(may_have_frame_pointer("", image));
  image.relocatable = true;
  EXPECT_TRUE(may_have_frame_pointer(plain_kernel(), image));
}

}  // namespace
}  // namespace cuda_budget
