#include "experiment/variant.hpp"

#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

Words flags_after(const std::string& line, const std::vector<FlagChange>& changes) {
  return with_flags(parse_invocation({"/project", shell_words(line)}), changes).flags;
}

TEST(Variant, ACapOnRegistersReplacesTheOneThatIsThere) {
  for (const std::string cap : {"--maxrregcount=32", "-maxrregcount -Xcuda-ptxas 32"}) {
    EXPECT_EQ(flags_after("clang++ -c a.cu -Xcuda-ptxas -O2 -Xcuda-ptxas " + cap,
                          {{"-Xcuda-ptxas --maxrregcount=80", true}}),
              shell_words("-Xcuda-ptxas -O2 -Xcuda-ptxas --maxrregcount=80"));
  }
}

TEST(Variant, AFlagOfSeveralWordsGoesAsAWhole) {
  EXPECT_EQ(flags_after("nvcc -c a.cu -Xptxas -O1 -G -Xptxas -w -G",
                        {{"-Xptxas -O1", false}, {"-G", false}}),
            shell_words("-Xptxas -w"));
}

TEST(Variant, EditsGoOnTopOfAnotherRevisionInAnyOrder) {
  const TemporaryFolder folder;
  const Path file = real_path(folder.path()) / "k.cu";
  write_atomically(file, "on the disk");
  Variant variant{.edits = {{file, 7, 11, "way"}, {file, 0, 0, "x "}}};
  EXPECT_EQ(changed_files(variant).at(file), "x on the way");
  variant.files[file] = "of old days";
  EXPECT_EQ(changed_files(variant).at(file), "x of old way");
  variant.edits.push_back({file, 8, 9, ""});
  EXPECT_TRUE(contains(error_from([&] { changed_files(variant); }), "overlap"));
  variant.edits = {{file, 8, 12, ""}};
  EXPECT_TRUE(contains(error_from([&] { changed_files(variant); }), "does not lie within"));
}

}  // namespace
}  // namespace cuda_budget
