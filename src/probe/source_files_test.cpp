#include "probe/source_files.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

TEST(SourceFiles, AFileBelongsToTheUserALibraryOrTheToolkit) {
  const TemporaryFolder folder;
  const Path& top = folder.path();
  for (const char* file : {"app/include/LICENSE", "cuda/cuda_runtime.h", "cuda/crt/math.h"}) {
    write_atomically(top / file, "");
  }
  Compile compile{{}, top / "app/src/k.cu", {}};
  const auto owner = [&](const char* file) {
    return owners_for({top / "app", top / "build", {top / "app/extern"}},
                      &compile)((top / file).string());
  };
  EXPECT_EQ(owner("app/src/k.cu"), Owner::user);
  EXPECT_EQ(owner("app/include/math.cuh"), Owner::user);
  EXPECT_EQ(owner("app/extern/lib/src/launch.hpp"), Owner::library);
  EXPECT_EQ(owner("build/_deps/lib-src/launch.hpp"), Owner::library);
  EXPECT_EQ(owner("cuda/crt/math.h"), Owner::toolkit);

  compile.source = top / "app/examples/first/k.cu";
  EXPECT_EQ(owner("app/examples/first/k.cu"), Owner::user);
  EXPECT_EQ(owner("app/include/math.cuh"), Owner::user);
  EXPECT_EQ(owner("elsewhere/math.cuh"), Owner::library);
  compile.invocation.flags = {"-isystem", top / "app/include"};
  EXPECT_EQ(owner("app/include/math.cuh"), Owner::library);
}

TEST(SourceFiles, ALineReadsTheSameWithWindowsLineEnds) {
  const TemporaryFolder folder;
  const std::string file = (folder.path() / "k.cu").string();
  write_atomically(file, "int a;\r\n\tint b;\r\n");
  Measured measured;
  measured.roots.source = folder.path();
  SourceFiles files(measured);
  EXPECT_EQ(files.text_of({file, 2}), "int b;");
  EXPECT_FALSE(files.text_of({file, 9}));
}

TEST(SourceFiles, OnlyTheProjectsOwnSourcesAreRead) {
  const TemporaryFolder folder;
  Measured measured;
  measured.roots = {folder.path() / "app", folder.path() / "build"};
  SourceFiles files(measured);
  for (const std::string name : {"app/k.cu", "app/.env", "other/k.cu"}) {
    write_atomically(folder.path() / name, "text\n");
    EXPECT_EQ(files.text_of({folder.path() / name, 1}).has_value(), name == "app/k.cu") << name;
  }
}

}  // namespace
}  // namespace cuda_budget
