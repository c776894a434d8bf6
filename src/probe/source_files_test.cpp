#include "probe/source_files.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

TEST(SourceFiles, AFileBelongsToTheUserALibraryOrTheToolkit) {
  const TemporaryFolder folder;
  const Path& top = folder.path();
  for (const char* file :
       {"app/LICENSE", "app/extern/lib/LICENSE", "cuda/cuda_runtime.h", "cuda/crt/math.h"}) {
    write_atomically(top / file, "");
  }
  Compile compile{{}, top / "app/src/k.cu", {}};
  const auto owner = [&](const char* file) {
    return owners_for({top / "app", top / "build"}, &compile)((top / file).string());
  };
  EXPECT_EQ(owner("app/src/k.cu"), Owner::user);
  EXPECT_EQ(owner("app/include/math.cuh"), Owner::user);
  EXPECT_EQ(owner("app/extern/lib/src/launch.hpp"), Owner::library);
  EXPECT_EQ(owner("build/_deps/lib-src/launch.hpp"), Owner::library);
  EXPECT_EQ(owner("cuda/crt/math.h"), Owner::toolkit);

  compile.source = top / "app/examples/first/k.cu";
  EXPECT_EQ(owner("app/examples/first/k.cu"), Owner::user);
  EXPECT_EQ(owner("app/include/math.cuh"), Owner::library);
}

TEST(SourceFiles, ALineReadsTheSameWithWindowsLineEnds) {
  const TemporaryFolder folder;
  const std::string file = (folder.path() / "k.cu").string();
  write_atomically(file, "int a;\r\n\tint b;\r\n");
  SourceFiles files({});
  EXPECT_EQ(files.text_of({file, 2}), "int b;");
  EXPECT_FALSE(files.text_of({file, 9}));
}

}  // namespace
}  // namespace cuda_budget
