#include "compiler/invocation.hpp"
#include "compiler/toolchain.hpp"
#include "os/files.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

Invocation parsed(std::string_view line) {
  return parse_invocation({"/project", shell_words(line)});
}

TEST(Invocation, CompileBehindOtherLaunchers) {
  const Invocation compile = parsed(
      "cmake -E env X=/bin/nvcc ccache /cuda/nvcc -I inc -include pre.cu -DA=b.o "
      "--generate-code=arch=compute_80,code=[compute_80,sm_86] "
      "-MD -MT a.o -MF a.d -x cu -rdc=true -c ../a.cpp -o out/a.o");
  EXPECT_EQ(compile.compiler_word, 5U);
  EXPECT_EQ(compile.phase, Phase::compile);
  EXPECT_TRUE(compile.relocatable);
  EXPECT_EQ(compile.sources, std::vector<Path>{"/a.cpp"});
  EXPECT_EQ(compile.output, "/project/out/a.o");
  EXPECT_EQ(compile.targets.at(0).source.name() + compile.targets.at(0).real.name(), "sm_80sm_86");
  EXPECT_EQ(compile.with_options({"-E"}).words,
            shell_words("/cuda/nvcc -I inc -include pre.cu -DA=b.o -x cu -E"));
}

TEST(Invocation, WhetherPtxasRuns) {
  for (const char* flags :
       {"", "-arch=sm_90", "-arch native", "-arch=compute_80 -code=sm_80,compute_80",
        "-gencode arch=compute_80,code=[sm_80,lto_80]"}) {
    EXPECT_TRUE(parsed(std::string("nvcc -dc a.cu ") + flags).makes_machine_code) << flags;
  }
  for (const char* flags : {"-arch=compute_80", "-arch=sm_80 -dlto",
                            R"(-gencode=arch=compute_80,code=\"compute_80,lto_80\")"}) {
    EXPECT_FALSE(parsed(std::string("nvcc -dc a.cu ") + flags).makes_machine_code) << flags;
  }
  EXPECT_TRUE(parsed("nvcc -dlink a.o -gencode arch=compute_80,code=lto_80").makes_machine_code);
}

TEST(Invocation, LinkInputsKeepTheirOrder) {
  const Invocation link =
      parsed("c++ a.o -L lib -lx -Wl,--whole-archive,libb.a -lineinfo libc.so.1 -o app");
  EXPECT_FALSE(link.is_cuda());
  EXPECT_EQ(link.input_words(),
            (Words{"/project/a.o", "-lx", "/project/libb.a", "/project/libc.so.1"}));
  EXPECT_EQ(link.library_folders, std::vector<Path>{"/project/lib"});
}

TEST(Invocation, OtherPhasesAreNotOurs) {
  for (const char* line : {"nvcc --version", "nvcc -E a.cu", "nvcc -c a.cu --dryrun",
                           "nvcc -M a.cu", "c++ -S a.cpp -o a.s"}) {
    EXPECT_EQ(parsed(line).phase, Phase::other) << line;
  }
  EXPECT_FALSE(parsed("g++ -c nvcc").is_cuda());
}

TEST(Invocation, OtherLaunchersMayHaveAnyOptions) {
  EXPECT_EQ(parsed("ionice -c 3 strace -o log -I 1 nvcc -c a.cu").compiler_word, 8U);
  const Invocation link = parse_invocation(
      {"/project", shell_words("taskset -c 0 /bin/c++ a.o -o nvcc")}, {{}, {"/bin/c++"}});
  EXPECT_EQ(link.phase, Phase::link);
  EXPECT_FALSE(link.is_cuda());
}

TEST(Invocation, BareImagesAreCompilesAndLinks) {
  EXPECT_EQ(parsed("nvcc -cubin a.cu").objects(), std::vector<Path>{"/project/a.cubin"});
  EXPECT_EQ(parsed("nvcc a.cu --fatbin").phase, Phase::compile);
  EXPECT_EQ(parsed("nvcc -dlink -cubin a.o").phase, Phase::device_link);
}

TEST(Invocation, OptionFilesAndLanguagesCountWhereverTheyStand) {
  const TemporaryFolder folder;
  write_atomically(folder.path() / "k.inl", "");
  write_atomically(folder.path() / "rest", "-x cu -t2");
  const Invocation compile =
      parse_invocation({folder.path(), shell_words("ccache nvcc -c k.inl @rest -O3")});
  EXPECT_EQ(compile.sources, std::vector{folder.path() / "k.inl"});
  EXPECT_EQ(compile.flags, shell_words("-x cu -t2 -O3"));
  EXPECT_EQ(compile.expanded.words, shell_words("ccache nvcc -c k.inl -x cu -t2 -O3"));
  EXPECT_TRUE(compile.threaded);
}

TEST(Invocation, LibrariesBehindLinkerOptions) {
  const Invocation link =
      parsed("c++ -Wl,-Llib,-lx,--exclude-libs,liby.a -Xlinker -l -Xlinker z -o app");
  EXPECT_EQ(link.input_words(), (Words{"-lx", "-lz"}));
  EXPECT_EQ(link.library_folders, std::vector<Path>{"/project/lib"});
}

TEST(Invocation, AProbeWritesNoDependencyFile) {
  for (const char* flags : {"-Xcompiler=-MMD,-MF,k.d,-fPIC", "-Xcompiler \"-fPIC -MD -MF k.d\"",
                            "-Xcompiler -MF -Xcompiler k.d -Xcompiler=-fPIC",
                            "-Wp,-MMD,k.d -Xcompiler=-save-temps,-fPIC"}) {
    EXPECT_EQ(parsed(formatted("nvcc {} -c k.cu", flags)).flags, Words{"-Xcompiler=-fPIC"})
        << flags;
  }
}

TEST(Invocation, WhetherPtxasIsVerboseOrSilent) {
  EXPECT_TRUE(parsed("nvcc -Xptxas=-v2 -c k.cu").verbose);
  EXPECT_FALSE(parsed("nvcc -Xcompiler=-w -c k.cu").silent);
  for (const char* flag :
       {"-w", "--disable-warnings", "-Xptxas=-O3,-w", "-Xptxas --disable-warnings"})
    EXPECT_TRUE(parsed(formatted("nvcc {} -c k.cu", flag)).silent) << flag;
}

TEST(Invocation, AnApostropheInAnOptionFileIsALetter) {
  const TemporaryFolder folder;
  write_atomically(folder.path() / "flags", "-I it's -DA=1");
  EXPECT_EQ(
      parse_invocation({folder.path(), {"nvcc", "--options-file", "flags", "-c", "k.cu"}}).flags,
      (Words{"-I", "it's", "-DA=1"}));
}

TEST(Invocation, CodeIsBuiltAgainForTheTargetThatTheModuleTook) {
  const auto option = [](const char* flags, const Arch& arch) {
    return nvcc_code_option(parsed(formatted("nvcc {} k.cu", flags)), arch);
  };
  EXPECT_EQ(option("-c -gencode=arch=compute_100f,code=sm_103", {103, 'f'}),
            "-gencode=arch=compute_100f,code=sm_103");
  EXPECT_EQ(option("-dc -arch=sm_80", {86}), "-gencode=arch=compute_80,code=sm_80");
  const char* both = "-gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_90a,code=sm_90a";
  EXPECT_EQ(option(formatted("-dc {}", both).c_str(), {90}),
            "-gencode=arch=compute_90a,code=sm_90a");
  EXPECT_EQ(option(formatted("-c {}", both).c_str(), {90}), "-gencode=arch=compute_90,code=sm_90");
}

}  // namespace
}  // namespace cuda_budget
