#include "source/patch.hpp"

#include <random>

#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

std::string patch_for(const std::string& text, const std::vector<Edit>& edits) {
  return patch_of(edits, "/app", [&](const Path& /*file*/) { return text; });
}

TEST(Patch, AnInsertedLineHasItsContextAndKeepsTheLineEnds) {
  EXPECT_EQ(patch_for("a\r\nb\r\nc", {{"/app/my k.cu", 3, 3, "new\r\n"}}),
            "--- a/my k.cu\t\n+++ b/my k.cu\t\n@@ -1,3 +1,4 @@\n a\r\n+new\r\n b\r\n c\n\\ No "
            "newline at end of file\n");
  EXPECT_EQ(patch_for("a\n", {{"/elsewhere/k.cu", 0, 1, "b"}}), "");
}

TEST(Patch, WhatIsReadBackMakesTheSameEdits) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    std::string text;
    for (int line = 0; line < 30; ++line) text += formatted("++ b/{}\n", random() % 3);
    if (random() % 2 == 0) text.pop_back();
    std::vector<Edit> edits;
    for (std::size_t at = random() % 20; at + 2 < text.size(); at += 3 + random() % 90)
      edits.push_back({"/app/k.cu", at, at + random() % 3, random() % 2 == 0 ? "x" : "x\n"});
    std::vector<Edit> again;
    for (const ChangedLines& change : changes_in(patch_for(text, edits)))
      again.push_back(edit_for(change, "/app/" + change.file, text));
    EXPECT_EQ(edited(text, again), edited(text, edits)) << seed;
  }
}

TEST(Patch, ATextThatHasChangedIsRefused) {
  EXPECT_THROW(edit_for({"k.cu", 2, "b\n", "c\n"}, "/app/k.cu", "a\nx\n"), Error);
}

}  // namespace
}  // namespace cuda_budget
