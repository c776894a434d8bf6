// Hunks, flags and the checked-out commit. None of these tests runs a program.
#include "blame/flag_search.hpp"
#include "blame/hunks.hpp"
#include "compiler/flags.hpp"
#include "support/lists.hpp"
#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

Changes renamed_and_edited() {
  return {{{"/p/old.h", "/p/new.h", "a\nb\nc\nd\n"}},
          {{0, 0, 0, {}, {"x\n", "y\n"}}, {0, 2, 4, {"c\n"}, {"C\n"}}}};
}

TEST(Hunks, AnySubsetAppliesUnderBothNames) {
  const Changes changes = renamed_and_edited();
  EXPECT_EQ(with_hunks({}, changes, {changes.hunks[1]}),
            (FileTexts{{"/p/old.h", "a\nb\nC\nd\n"}, {"/p/new.h", "a\nb\nC\nd\n"}}));
  EXPECT_EQ(with_hunks({}, changes, {halves_of(changes.hunks[0]).at(1)}).at("/p/new.h"),
            "y\na\nb\nc\nd\n");
}

TEST(Hunks, LinesThatActTogetherAreSingledOutOfOneHunk) {
  const Words lines{"A", "B", "C", "D", "E"};
  const auto least_for = [&](const Words& needed) {
    Words found;
    for (const Hunk& hunk : least_lines({{0, 0, 0, lines, lines}}, [&](const auto& hunks) {
           Words added;
           for (const Hunk& each : hunks) append(added, each.added);
           return std::ranges::includes(added, needed) ? SubsetTrial::has_effect
                                                       : SubsetTrial::no_effect;
         }))
      found.push_back(formatted("{}:{}", hunk.new_line, join(hunk.added, "")));
    return found;
  };
  EXPECT_EQ(least_for({"D"}), Words{"3:D"});
  EXPECT_EQ(least_for({"A", "D"}), (Words{"0:A", "3:D"}));
  EXPECT_EQ(least_for({"B", "C"}), Words{"1:BC"});
}

TEST(Hunks, EditedLinesAreToldFromAddedOnesBesideThem) {
  Hunk hunk{0, 3, 3, {"int a = 1;", "int width = 2;"}, {"// New.", "int a = 2;", "int width = 8;"}};
  EXPECT_EQ(halves_of(hunk).at(1), (Hunk{0, 4, 5, {"int width = 2;"}, {"int width = 8;"}}));
  hunk.added = {"all", "is", "rewritten"};
  EXPECT_TRUE(halves_of(hunk).empty());
}

TEST(Hunks, ALineIsFollowedToWhereItStandsLater) {
  EXPECT_EQ(place_after(renamed_and_edited(), "/p/old.h", 3).second, 5U);
  EXPECT_EQ(place_after(renamed_and_edited(), "/p/old.h", 2).first, Path("/p/new.h"));
  EXPECT_EQ(place_after(renamed_and_edited(), "/p/other.h", 2).second, 2U);
}

TEST(Flags, ABaselineKeepsNoPathAndNoValueOfAMacro) {
  const Invocation compile = parse_invocation(
      {"/p",
       shell_words("nvcc -DKEY=secret -D WIDE -I/p/include -isystem /q -Xptxas -O1 -std=c++17 "
                   "--use_fast_math -maxrregcount 32 -Xptxas=--cache=/p -ccbin g++ -dc k.cu")});
  Words kept;
  for (const std::string& flag : flags_of(compile)) kept.push_back(portable_flag(flag));
  std::erase(kept, "");
  EXPECT_EQ(kept, (Words{"-DKEY=...", "-DWIDE", "-Xptxas -O1", "--use_fast_math",
                         "-maxrregcount 32", "-rdc=true"}));
}

TEST(Flags, ANewValueIsOneEdit) {
  EXPECT_EQ(flag_edits({"-DN=3", "-G"}, {"-DN=6", "-I/p"}, false),
            (std::vector<FlagEdit>{{"-DN=3", "-DN=6"}, {"", "-I/p"}, {"-G", ""}}));
  EXPECT_EQ(flag_edits({"-DN=..."}, {"-DN=6", "-I/p"}, true), std::vector<FlagEdit>{});
}

TEST(CheckedOutCommit, IsReadFromLooseAndPackedBranchesOfAnyWorkTree) {
  const TemporaryFolder top;
  const Path git = top.path() / "main/.git";
  write_atomically(git / "HEAD", "ref: refs/heads/main\n");
  EXPECT_EQ(checked_out_commit(top.path() / "main/src"), "");
  write_atomically(git / "packed-refs", "# pack\nbbb refs/heads/side\naaa refs/heads/main\n");
  EXPECT_EQ(checked_out_commit(top.path() / "main/src"), "aaa");
  write_atomically(git / "refs/heads/main", "ccc\n");
  EXPECT_EQ(checked_out_commit(top.path() / "main"), "ccc");
  write_atomically(top.path() / "side/.git", "gitdir: ../main/.git/worktrees/side\n");
  write_atomically(git / "worktrees/side/HEAD", "ref: refs/heads/side\n");
  write_atomically(git / "worktrees/side/commondir", "../..\n");
  EXPECT_EQ(checked_out_commit(top.path() / "side"), "bbb");
}

}  // namespace
}  // namespace cuda_budget
