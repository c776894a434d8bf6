#include "names/libraries.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

TEST(Libraries, OnlyTheToolkitsTinyObjectsAreTags) {
  EXPECT_TRUE(is_tag_object("thrust::placeholders::_7", 1));
  EXPECT_TRUE(is_tag_object("cuda::std::__4::__detail::__stronger_order_cuda::__xform", 16));
  EXPECT_FALSE(is_tag_object("cuda::std::__4::table", 1024));
  EXPECT_FALSE(is_tag_object("flag<thrust::device_ptr<int> >", 1));
}

TEST(Libraries, CubIsKnownWithinAProjectsNamespace) {
  EXPECT_TRUE(is_placeholder_kernel("mine::cub::CUB_300001_SM_800::EmptyKernel<void>"));
  EXPECT_FALSE(is_placeholder_kernel("scub::EmptyKernel<void>"));
}

}  // namespace
}  // namespace cuda_budget
