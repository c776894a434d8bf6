#include "os/path.hpp"

#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

TEST(Path, TextComesBackAsItWent) {
  for (const std::string text : {"a b/Größe/核.cu", "/usr/lib", "C:/work/a.cu", "😀", ""}) {
    EXPECT_EQ(Path(text).string(), text);
  }
  EXPECT_EQ((Path("a") / "b" / ".." / "ü.cu").lexically_normal().string(), "a/ü.cu");
  EXPECT_EQ(Path("caf\xE9.cu").extension().string(), ".cu");  // Latin-1, which is not UTF-8.
}

TEST(Path, IsWithinAFolderOnlyByWholeNames) {
  EXPECT_TRUE(Path("/a/b/c").is_within("/a/b"));
  EXPECT_TRUE(Path("/a/b").is_within("/a/b"));
  EXPECT_FALSE(Path("/a/bc").is_within("/a/b"));
  EXPECT_FALSE(Path("a").is_within(""));
}

TEST(Path, ACompilerOfAnySystemMayHaveNotedIt) {
  EXPECT_EQ(noted_path("/src/app", "../k.cu"), "/src/k.cu");
  EXPECT_EQ(noted_path("/src/app", "/usr/k.cu"), "/usr/k.cu");
  EXPECT_EQ(noted_path("", "./k.cu"), "k.cu");
  EXPECT_EQ(noted_path(R"(c:\My Work\app)", R"(..\..\..\gpu\k.cu)"), "C:/gpu/k.cu");
  EXPECT_EQ(noted_path(R"(C:\app)", R"(D:\lib\k.cuh)"), "D:/lib/k.cuh");
  EXPECT_EQ(noted_path(R"(\\server\share)", "k.cu"), "//server/share/k.cu");
  EXPECT_TRUE(Location{"C:/gpu/k.cu"}.is_absolute());
  EXPECT_TRUE(Location{"/gpu/k.cu"}.is_absolute());
  EXPECT_FALSE(Location{"c:k.cu"}.is_absolute());
}

TEST(Path, LettersThatNvccEscapedAreReadBack) {
  EXPECT_EQ(noted_path(R"(/home/zo\303\253)", R"(\346\240\270.cu)"), "/home/zoë/核.cu");
  EXPECT_EQ(noted_path({}, R"(C:\\\303\251\\k.cu)"), "C:/é/k.cu");
  EXPECT_EQ(noted_path({}, R"(C:\\303\\251\\k.cu)"), "C:/303/251/k.cu");
  EXPECT_EQ(noted_path({}, R"(C:\251\303)"), "C:/251/303");
}

TEST(Paths, TheFoldersOfASourceInAStringAreCounted) {
  const auto bytes_in = [](const std::string& text) { return bytes_of_folders_in(text + '\0'); };
  EXPECT_EQ(bytes_in("/home/my work/k.cu"), 14U);
  EXPECT_EQ(bytes_in("failed at /a/k.cuh:12 and /b/x.h\n"), 6U);
  EXPECT_EQ(bytes_in("k.cu"), 0U);
  EXPECT_EQ(bytes_in("%d/%d bytes"), 0U);
}

}  // namespace

}  // namespace cuda_budget
