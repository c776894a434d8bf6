#include "names/brackets.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

TEST(Brackets, OnlyTheOutermostStay) {
  EXPECT_EQ(top_level_of("a::k<b<c> >(int)"), "a::k<_____>(___)");
  EXPECT_EQ(top_level_of("f()::{lambda()#1} [2]"), "f()::{__________} [_]");
  EXPECT_EQ(top_level_of("k<(1>2)>::x"), "k<_____>::x");
  EXPECT_EQ(top_level_of("k<a, b"), "k<____");
}

TEST(Brackets, SeparatorsWithinThemDoNotSplit) {
  using Pieces = std::vector<std::string_view>;
  EXPECT_EQ(split_top_level("a<b, c>, void (*)(d, e), f", ","),
            (Pieces{"a<b, c>", "void (*)(d, e)", "f"}));
  EXPECT_EQ(split_top_level("::a<b::c>::", "::"), (Pieces{"", "a<b::c>", ""}));
  EXPECT_EQ(split_top_level("", ","), Pieces{""});
}

TEST(Brackets, TheLastAreFoundFromTheEnd) {
  std::string_view text = "w<step<a<b> >(void (*)())";
  EXPECT_EQ(take_last_brackets(text, "<>"), "");
  EXPECT_EQ(take_last_brackets(text, "()"), "(void (*)())");
  EXPECT_EQ(take_last_brackets(text, "<>"), "<a<b> >");
  EXPECT_EQ(text, "w<step");
  text = "operator->";
  EXPECT_EQ(take_last_brackets(text, "<>"), "");
  EXPECT_EQ(text, "operator->");
}

}  // namespace
}  // namespace cuda_budget
