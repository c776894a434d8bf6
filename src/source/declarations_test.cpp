#include "source/declarations.hpp"

#include <gtest/gtest.h>

#include "support/text.hpp"

namespace cuda_budget {
namespace {

constexpr std::string_view preprocessed = R"text(# 10 "a.cu"
extern CONSTANT int table[];
CONSTANT int table[2] = {1, 2}, next = f(1, 2), last;
extern "C" { CONSTANT float (*handlers[4])(int); }
CONSTANT struct Config { int x; } config;
const char* text = R"x(CONSTANT int table; })x"; char brace = '}'; int big = 1'000;
template <class T = Pair<int, int>> CONSTANT Array<T, (3 > 2)> __attribute__((aligned(8))) generic;
KERNEL void overloaded(int) {}
KERNEL void overloaded(float) {}
KERNEL void __attribute__((launch_bounds(32))) once(int);
KERNEL void __attribute__((launch_bounds(32))) once(int n) { if (n) { SHARED int tile[3]; } }
struct Grid : Base { DEVICE int get() const { SHARED int tile[3]; } };
DEVICE int Grid::put(int) { return 1; }
)text";

TEST(Declarations, LinesAreRightOrUnknown) {
  std::string text(preprocessed);
  for (const auto& [macro, attribute] : {std::pair("CONSTANT", "constant"),
                                         {"KERNEL", "global"},
                                         {"SHARED", "shared"},
                                         {"DEVICE", "device"}}) {
    text = replace_all(text, macro, std::string("__attribute__((") + attribute + "))");
  }
  const auto declarations = find_declarations(text);
  const auto line = [&](const char* name, bool function) {
    const Declaration* found = only_declaration(declarations, name, function);
    return found == nullptr ? 0 : found->at.line.value_or(0);
  };
  const std::vector<std::tuple<const char*, bool, unsigned>> expected = {
      {"table", false, 11},
      {"next", false, 11},
      {"last", false, 11},
      {"handlers", false, 12},
      {"config", false, 13},
      {"generic<int>", false, 15},
      {"overloaded", true, 0},
      {"once", true, 19},
      {"tile", false, 0},
      {"once::tile", false, 19},
      {"Grid::get::tile", false, 20},
      {"Grid::put", true, 21}};
  for (const auto& [name, function, number] : expected) {
    EXPECT_EQ(line(name, function), number) << name;
  }
}

TEST(Declarations, ALineAsWrittenIsGivenOnlyWhereNoHeaderCouldBeMeant) {
  EXPECT_EQ(line_as_written("#if A\n#endif\n__global__ void k() {}\n", "k"), 3U);
  EXPECT_EQ(line_as_written("template <int N>\n__global__ void k() {}\n", "k<1>"), 2U);
  EXPECT_FALSE(line_as_written("#ifdef OLD\n__global__ void k() {}\n#endif\n", "k"));
  EXPECT_FALSE(line_as_written("template <> __global__ void k<2>() {}\n", "k<1>"));
  EXPECT_FALSE(line_as_written("__global__ void k() {}\n", "k<1>"));
  EXPECT_FALSE(line_as_written("namespace heat { __global__ void k() {} }\n", "fluid::k"));
}

TEST(DeclarationsNamed, UsesAndOtherScopesAreLeftOut) {
  const auto found = declarations_named(R"(
    namespace a { struct Pool { __device__ int take(int take); }; }
    namespace b { struct Pool { int take(int) { return 0; } }; }
    int first = a::Pool::take(1);
    void user() { a::Pool::take(2); }
    template <class T = int>
    __device__ inline int a::Pool::take(int n) const { return n; }
  )",
                                        "a::Pool::take<int>");
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0].at.line, 2U);
  EXPECT_FALSE(found[0].defines);
  EXPECT_EQ(found[1].first_line, 6U);
  EXPECT_TRUE(found[1].defines && found[1].on_device && found[1].is_template && found[1].is_inline);
}

TEST(DeclarationsNamed, OnlyAQualifiedNameMayLeaveOutNamespaces) {
  EXPECT_EQ(declarations_named("using namespace a; int Box<T>::size() {}", "a::v1::Box<int>::size")
                .size(),
            1U);
  EXPECT_EQ(declarations_named("namespace a { int Box::size() {} }", "a::v1::Box::size").size(),
            1U);
  EXPECT_TRUE(declarations_named("int size() {} int Bag::size() {}", "a::Box::size").empty());
}

TEST(DeclarationsNamed, AnExternVariableIsDefinedOnlyWithAValue) {
  const auto found =
      declarations_named("extern __device__ int v[4];\nextern int v[] = {1};\nstatic int v;", "v");
  ASSERT_EQ(found.size(), 3U);
  EXPECT_TRUE(!found[0].defines && found[0].on_device && !found[0].function);
  EXPECT_TRUE(found[1].defines && !found[1].on_device);
  EXPECT_TRUE(found[2].defines && found[2].is_static);
}

}  // namespace
}  // namespace cuda_budget
