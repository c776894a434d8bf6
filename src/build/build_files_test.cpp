#include "build/build_files.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

TEST(BuildFiles, CompileWithItsVariablesAndFolder) {
  const std::string text = read_file(TEST_FOLDER "/fuzz/build-files/makefiles.txt");
  EXPECT_EQ(cache_value(text, "CMAKE_GENERATOR"), "Unix Makefiles");
  const std::vector<Command> compiles = makefile_compiles(text, text, "/project/build");
  ASSERT_EQ(compiles.size(), 1U);
  EXPECT_EQ(compiles[0].folder, "/project/build/lib");
  EXPECT_EQ(compiles[0].words.at(1), "-DPRICE=\"$5\"");
  EXPECT_EQ(compiles[0].words.at(3), "--generate-code=arch=compute_80,code=[compute_80,sm_80]");
}

TEST(BuildFiles, EscapedDollarStartsNoVariable) {
  const auto compiles =
      makefile_compiles("\tnvcc $(CUDA_FLAGS) '$$(b)' $", "\nCUDA_FLAGS = '$$(CUDA_FLAGS)'\n", "/");
  EXPECT_EQ(compiles.at(0).words, (Words{"nvcc", "$(CUDA_FLAGS)", "$(b)", "$"}));
}

}  // namespace
}  // namespace cuda_budget
