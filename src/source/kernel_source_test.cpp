#include "source/kernel_source.hpp"

#include <algorithm>
#include <map>

#include <gtest/gtest.h>

#include "source/declarations.hpp"

namespace cuda_budget {
namespace {

constexpr LaunchAttributes cap{{}, {}, {}, 64};

/// Edits k.cu, which includes m.h. The preprocessor's text for its first line is `declared`.
class KernelEdits : public testing::Test {
 protected:
  std::map<std::string, std::string> files;

  KernelSource source(const std::string& declared, std::string_view kernel = "k") {
    preprocessed_ = "# 0 \"k.cu\"\n# 1 \"m.h\" 1\n# 1 \"k.cu\" 2\n" +
                    replace_all(declared, "GLOBAL", "__attribute__((global))");
    return {kernel, preprocessed_, "/project",
            [this](const Path& file) { return files[file.filename()]; }};
  }

  std::string after(std::vector<Edit> edits, const std::string& name = "k.cu") {
    std::ranges::sort(edits, std::greater{}, &Edit::begin);
    std::string text = files[name];
    for (const Edit& edit : edits) {
      if (edit.file.filename() == name) text.replace(edit.begin, edit.end - edit.begin, edit.text);
    }
    return text;
  }

 private:
  std::string preprocessed_;
};

TEST_F(KernelEdits, AnAttributeReplacesTheBoundInEveryDeclarationAndKeepsTheLines) {
  files["k.cu"] =
      "namespace ns { template <int N> __global__ void k(int); __global__ void other() {}\r\n"
      "template <int N> __launch_bounds__(N,\r\n2) /* k( */ __global__ void k(int) {} }\r\n"
      "__global__ void k(int) {}";
  const std::string declared =
      "namespace ns { template <int N> GLOBAL void k(int); GLOBAL void other() {}\n"
      "template <int N> __attribute__((launch_bounds(N, 2)))\n GLOBAL void k(int) {} }\n"
      "GLOBAL void k(int) {}";
  EXPECT_EQ(after(attribute_edits(source(declared, "ns::k<4>"), cap)),
            "namespace ns { template <int N> __global__ void __maxnreg__(64) k(int); __global__ "
            "void other() {}\r\n"
            "template <int N> __maxnreg__(64)\r\n /* k( */ __global__ void k(int) {} }\r\n"
            "__global__ void k(int) {}");
  EXPECT_TRUE(attribute_edits(source(declared, "absent"), cap).empty());
}

TEST_F(KernelEdits, AMacroIsEditedOnlyIfItWritesTheDeclaration) {
  files["m.h"] =
      "#define KERNEL extern \"C\" __global__ void\n#define BOUND __launch_bounds__(128)\n"
      "#define BOTH(name) \\\n  KERNEL name##_in(int) {} \\\n  KERNEL name##_out(int) {}\n";
  files["k.cu"] = "KERNEL BOUND k(int) {}";
  EXPECT_EQ(after(attribute_edits(
                source("GLOBAL void __attribute__((launch_bounds(128))) k(int) {}"), cap)),
            "KERNEL __maxnreg__(64) k(int) {}");
  files["k.cu"] = "BOTH(k)";
  const auto pasted = source("GLOBAL void k_in(int) {} GLOBAL void k_out(int) {}", "k_out");
  EXPECT_EQ(after(attribute_edits(pasted, cap), "m.h"),
            replace_all(files["m.h"], "name##_out", "__maxnreg__(64) name##_out"));
}

TEST_F(KernelEdits, ABoundThatCannotBeFoundIsNotJoinedByASecond) {
  files["k.cu"] = "__global__ void FROM_A_FLAG k(int) {}";
  EXPECT_TRUE(
      attribute_edits(source("GLOBAL void __attribute__((launch_bounds(128))) k(int) {}"), cap)
          .empty());
}

TEST_F(KernelEdits, GridConstantGoesOnTheRightArgument) {
  files["k.cu"] = "__global__ void k(A<const B, C> a, const D d) {}";
  const auto kernel = source("GLOBAL void k(A<const B, C> a, const D d) {}");
  EXPECT_EQ(after(grid_constant_edits(kernel, 1)),
            "__global__ void k(const __grid_constant__ A<const B, C> a, const D d) {}");
  EXPECT_EQ(after(grid_constant_edits(kernel, 2)),
            "__global__ void k(A<const B, C> a, __grid_constant__ const D d) {}");
}

TEST(KernelSource, AFileAsItWasWrittenGivesALineOnlyForTheOneDefinition) {
  const auto line = [](std::string_view text, std::string_view name) {
    const std::vector<Declaration> declarations = find_declarations(text);
    const Declaration* found = only_declaration(declarations, name, true);
    return found != nullptr ? found->at.line : std::nullopt;
  };
  EXPECT_EQ(line("/* __global__ void k() {}\n*/ __global__ void k();\n"
                 "__global__ void __launch_bounds__(128, 1)\nk() {}",
                 "k"),
            4U);
  EXPECT_EQ(line("__global__ void k(int) {}\n__global__ void k(float) {}", "k"), std::nullopt);
  EXPECT_EQ(line("namespace heat { __global__ void k() {} }", "fluid::k"), std::nullopt);
  EXPECT_EQ(line("namespace heat { extern \"C\" { __global__ void k() {} } }", "k"), 1U);
}

}  // namespace
}  // namespace cuda_budget
