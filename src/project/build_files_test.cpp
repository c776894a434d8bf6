#include "project/build_files.hpp"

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

TEST(BuildFiles, ANinjaRuleNamesItsTarget) {
  const auto owner = [](std::string_view rule, std::string_view config) {
    const RuleOwner found = owner_of_rule(rule, config).value_or(RuleOwner{"none", ""});
    return found.target + "/" + found.config;
  };
  EXPECT_EQ(owner("CUDA_COMPILER__my.2eapp_unscanned_Release", ""), "my.app/Release");
  EXPECT_EQ(owner("CUDA_EXECUTABLE_DEVICE_LINKER__a__b_", ""), "a__b/");
  EXPECT_EQ(owner("CXX_STATIC_LIBRARY_LINKER__lib_Rel_Asserts", "Rel_Asserts"), "lib/Rel_Asserts");
  EXPECT_EQ(owner("CUSTOM_COMMAND", ""), "none/");
}

TEST(BuildFiles, DependencyFilesOfNvccAndGcc) {
  EXPECT_EQ(listed_dependencies("k.o : a\\ b.cu \\\n  it's.h\nit's.h:\n"),
            (Words{"a b.cu", "it's.h"}));
  EXPECT_EQ(listed_dependencies("k.o k.d: $$a.cpp\n"), Words{"$a.cpp"});
}

}  // namespace
}  // namespace cuda_budget
