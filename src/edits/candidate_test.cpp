#include "edits/candidate.hpp"

#include <gtest/gtest.h>

#include "source/patch.hpp"

namespace cuda_budget {
namespace {

/// Returns the text after the first candidate of a kind. Every line is taken to have code.
std::string after_edit(Candidates (*kind)(const EditScope&), const std::string& text,
                       Resource resource = Resource::regs) {
  const Outline file("k.cu", text);
  EditScope scope;
  scope.resource = resource;
  scope.files = {&file};
  scope.instructions = 10;
  for (std::uint64_t line = 1; line < 10; ++line) scope.lines[{"k.cu", line}] = {1, 1, 0, 0, 0};
  const Candidates found = kind(scope);
  return found.empty() ? "" : edited(text, edits_of(found.front().changes));
}

TEST(Edits, APragmaFollowsTheStyleOfItsFile) {
  const auto unrolled = [](const std::string& body) {
    return after_edit(less_unrolling, "void f() {\r\n" + body + "}");
  };
  EXPECT_EQ(unrolled("\tfor (;;) g();"), "void f() {\r\n#pragma unroll 1\r\n\tfor (;;) g();}");
  EXPECT_EQ(unrolled("  #pragma unroll // all\r\n  while (x) g();"),
            "void f() {\r\n  #pragma unroll 1 // all\r\n  while (x) g();}");
  EXPECT_EQ(unrolled("  UNROLL\r\n  for (;;) g();"),
            "void f() {\r\n  #pragma unroll 1\r\n  for (;;) g();}");
  EXPECT_EQ(unrolled("if (x) for (;;) g();"),
            "void f() {\r\nif (x) _Pragma(\"unroll 1\") for (;;) g();}");
}

TEST(Edits, LineNumbersMayRunBackwards) {
  const Outline file("k.cu", "\n\n\nvoid f() {\n# 1 \"k.cu\"\n}");
  EditScope scope;
  for (std::uint64_t line = 1; line < 4; ++line) scope.lines[{"k.cu", line}].instructions = 1;
  EXPECT_EQ(scope.use_of(file, file.functions().at(0).body).instructions, 0U);
}

TEST(Edits, OnlyAKernelsPlainPointersAreRestricted) {
  EXPECT_EQ(after_edit(restricted_pointers,
                       "__global__ void k(const float *a, T<int, 2>* const b, int* __restrict__ c, "
                       "int n) { float* p = a; }"),
            "__global__ void k(const float *__restrict__ a, T<int, 2>* const __restrict__ b, int* "
            "__restrict__ c, int n) { float* p = a; }");
}

TEST(Edits, DoublesBecomeFloatsOnlyWhereNoneWasAskedFor) {
  EXPECT_EQ(after_edit(single_precision,
                       "float f(float x) { return pow(x, 1.5) * 1e-3 + .5 + 2.f + 0x1e + 7; }"),
            "float f(float x) { return powf(x, 1.5f) * 1e-3f + .5f + 2.f + 0x1e + 7; }");
  const std::string meant = "float f(double x) { return x * 1.5; }";
  EXPECT_EQ(after_edit(single_precision, meant), meant);
}

TEST(Edits, AnIndexIsNarrowedButAHashIsNot) {
  EXPECT_EQ(after_edit(narrow_indices,
                       "void f(size_t n) { const std::size_t i = n; long long j = 0; uint64_t h = "
                       "1; p[i] = q[j] + (h ^ 3); }"),
            "void f(size_t n) { const unsigned i = n; int j = 0; uint64_t h = 1; p[i] = q[j] + (h "
            "^ 3); }");
}

TEST(Edits, AFunctionInAHeaderStaysInlineForTheLinker) {
  EXPECT_EQ(after_edit(other_inlining, "__device__ __forceinline__ int f() { return 1; }",
                       Resource::code),
            "__device__ __noinline__ inline int f() { return 1; }");
}

}  // namespace
}  // namespace cuda_budget
