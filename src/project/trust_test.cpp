#include "project/trust.hpp"

#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

TEST(Trust, FlagsThatOnlySayHowToCompileArePlain) {
  EXPECT_TRUE(are_plain_flags(shell_words(
      R"(-forward-unknown-to-host-compiler '-DNAME="a b"' -I/src -isystem /opt/x -O3 -std=c++17 -x cu )"
      "-Xcompiler=-fPIC,-Wall -Xptxas -v --use_fast_math --expt-relaxed-constexpr "
      "-maxrregcount=64")));
}

TEST(Trust, NoSpellingOfAProgramOrPluginIsPlain) {
  for (const char* flag : {"-Xcompiler=-fplugin=./a.so", "-Xcompiler=-Wall,-Btools",
                           "--compiler-options=-specs=a", "-wrapper", "-Xclang", "-Xcompiler=@more",
                           "-DA=$(touch x)", "-DA=`touch x`", R"(-DA=" -Btools ")",
                           R"(-g"cc-toolchain=a")", "-Wa,-a=file", "-I*", "--config=a", "-arbin"}) {
    EXPECT_FALSE(are_plain_flags({flag})) << flag;
  }
}

TEST(Trust, AProgramBesideTheInspectedFilesIsNotTheUsers) {
  const TemporaryFolder folder;
  const Roots roots{folder.path() / "download/source", folder.path() / "download/build"};
  for (const char* name : {"download/build/nvcc", "download/source/nvcc", "download/tools/nvcc"}) {
    write_atomically(folder.path() / name, "");
    EXPECT_FALSE(is_own_program(folder.path() / name, roots)) << name;
  }
}

TEST(Trust, ABarredCommandGivesNoProbe) {
  Invocation compile = parse_invocation({"/project", {"nvcc", "-c", "k.cu"}});
  bar_unless_trusted(compile, Trust::all, {});
  EXPECT_FALSE(compile.barred);
  bar_unless_trusted(compile, Trust::sealed, {});
  EXPECT_EQ(compile.barred, Obstacle::not_trusted);
  EXPECT_THROW(static_cast<void>(compile.with_options({"-E"})), Error);
}

}  // namespace
}  // namespace cuda_budget
