#include "os/files.hpp"

#include "os/system.hpp"
#include "os/wildcards.hpp"
#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

TEST(Files, AnyNameIsWrittenListedReadAndRemoved) {
  const TemporaryFolder scratch;
  const Path file = scratch.path() / "Größe 核" / "a b.json";
  write_atomically(file, "old");
  const std::string before = file_state(file);
  write_atomically(file,
                   "a\r\nb\x1A"
                   "c");
  EXPECT_NE(file_state(file), before);
  EXPECT_EQ(list_folder(file.parent_path()), std::vector{file});
  EXPECT_EQ(read_file(file.system_string()),
            "a\r\nb\x1A"
            "c");
  EXPECT_EQ(MappedFile(file).bytes(), read_file(file));
  remove_file(file);
  remove_file(file);
  EXPECT_TRUE(
      contains(error_from([&] { read_file(file); }), "cannot read " + file.system_string()));
  EXPECT_TRUE(
      contains(error_from([&] { const MappedFile folder(scratch.path()); }), "not a regular file"));
}

TEST(Files, WildcardsMatchFilesInAnyCase) {
  const TemporaryFolder scratch;
  const Path& folder = scratch.path();
  for (const char* name : {"a.obj", "B.OBJ", "a.obj.json", "folder.obj/c.obj"})
    write_atomically(folder / name, "");
  EXPECT_EQ(expand_wildcards(folder / "*.obj"), (std::vector{folder / "B.OBJ", folder / "a.obj"}));
  EXPECT_EQ(expand_wildcards(folder / "*.lib"), std::vector{folder / "*.lib"});
}

TEST(Files, DrivesBackslashesAndServersMeanWhatTheSystemMeans) {
  EXPECT_EQ(resolve(R"(..\a b\k.cu)", "/w/x").string(),
            on_windows ? "/w/a b/k.cu" : R"(/w/x/..\a b\k.cu)");
  EXPECT_EQ(resolve("d:/k.cu", "/w").string(), on_windows ? "D:/k.cu" : "/w/d:/k.cu");
  EXPECT_EQ(resolve("//server/share/../k.cu", "/w").string(),
            on_windows ? "//server/k.cu" : "/server/k.cu");
  EXPECT_EQ((Roots{"C:/Work", {}}.stored(Location{"C:/work/k.cu"}).file),
            on_windows ? "k.cu" : "C:/work/k.cu");
}

}  // namespace

}  // namespace cuda_budget
