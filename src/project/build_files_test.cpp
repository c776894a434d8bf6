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

TEST(BuildFiles, ADryRunOfNinjaLeavesOutWhatRunsInEveryBuild) {
  const TemporaryFolder build;
  write_atomically(build.path() / "made: once.h", "");
  write_atomically(build.path() / "my rules.ninja",
                   "rule LINK\n  description = Linking\n  rspfile = $RSP_FILE\n");
  write_atomically(build.path() / "build.ninja",
                   "include my$ rules.ninja\n"
                   "build made$:$ once.h | ${top}made.h: CUSTOM_COMMAND in\n  COMMAND = once\n"
                   "build never version.h: CUSTOM_COMMAND\n  COMMAND = always\n"
                   "build globs: VERIFY_GLOBS | force\n  restat = 1\n"
                   "default all");
  EXPECT_EQ(ninja_rules_for_dry_run("build.ninja", build.path()),
            "rule LINK\n  description = $out\n  rspfile = /dev/null\n\n\n"
            "build made$:$ once.h | ${top}made.h: CUSTOM_COMMAND in\n  COMMAND = once\n"
            "build never version.h: phony || .\n"
            "build globs: phony || .\n\n");
}

TEST(BuildFiles, AQuestionToMakeRunsNoCommand) {
  const MakeQuestion question = make_question(
      "include k.dir/compiler_depend.make\nk.o: k.cu\n\t+$(MAKE) sub\n.PHONY : always");
  EXPECT_EQ(question.rules, "k.o: k.cu\n\t:\n.PHONY : always\n");
  EXPECT_EQ(question.always_made, Words{"always"});
}

TEST(BuildFiles, TheDefaultBuildIsWhatAllLeadsTo) {
  EXPECT_EQ(goals_of_default_build("all: lib/all\nlib/all: lib/a.dir/all\nlib/a.dir/all: "
                                   "b.dir/all\n\techo all: x\nc.dir/all: b.dir/all\n"),
            (std::set<std::string>{"all", "b.dir/all", "lib/a.dir/all", "lib/all"}));
}

}  // namespace
}  // namespace cuda_budget
