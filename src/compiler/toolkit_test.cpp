#include "compiler/toolkit.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

TEST(Toolkit, NvidiasArchivesAreKnownByTheirPlace) {
  const TemporaryFolder folder;
  for (const char* header :
       {"cuda/targets/x86_64-linux/include/cuda_runtime.h", "usr/include/cufft.h"})
    write_atomically(folder.path() / header, "");
  const auto is_nvidias = [&](const char* file) {
    return is_toolkit_library(folder.path() / file);
  };
  EXPECT_TRUE(is_nvidias("cuda/targets/x86_64-linux/lib/libculibos.a"));
  EXPECT_TRUE(is_nvidias("usr/lib/x86_64-linux-gnu/libcufft_static.a"));
  EXPECT_FALSE(is_nvidias("usr/lib/libcufft_helpers_static.a"));
  EXPECT_FALSE(is_nvidias("build/lib/libcufft_static.a"));
  EXPECT_FALSE(is_nvidias("build/libcudadevrt.a"));
}

}  // namespace

}  // namespace cuda_budget
