#include "compiler/device_linker.hpp"
#include "compiler/side_commands.hpp"
#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

Invocation clang_line(std::string_view line, const Compilers& known = {}) {
  return parse_invocation({"/project", shell_words(line)}, known);
}

TEST(Clang, ACompileAsCMakeWritesIt) {
  const Invocation compile = clang_line(
      "ccache /usr/bin/clang++-19 -O3 --cuda-gpu-arch=sm_80 --offload-arch=sm_86,sm_90 "
      "--no-offload-arch=sm_86 --no-cuda-include-ptx=sm_90 --cuda-path=/cuda -MD -MT a.o -MF a.d "
      "-x cuda -fgpu-rdc -c a.cpp -o a.o");
  EXPECT_EQ(compile.driver, Driver::clang);
  EXPECT_EQ(compile.phase, Phase::compile);
  EXPECT_TRUE(compile.relocatable);
  EXPECT_EQ(compile.sources, std::vector<Path>{"/project/a.cpp"});
  ASSERT_EQ(compile.targets.size(), 2U);
  EXPECT_EQ(compile.targets[1].real.name(), "sm_90");
  EXPECT_EQ(compile.flags, shell_words("-O3 --cuda-path=/cuda -x cuda"));
  EXPECT_EQ(figure_options(compile), shell_words("-Xcuda-ptxas --verbose"));
}

TEST(Clang, IsAHostToolUnlessItWorksOnDeviceCode) {
  const Compilers known{"/bin/clang++", {"/bin/clang++"}};
  for (const char* line : {"/bin/clang++ -c a.cpp", "/bin/clang++ --cuda-path=/cuda a.o -o app",
                           "/bin/clang++ -x hip -c a.cu", "g++ -c a.cpp -o clang"}) {
    EXPECT_EQ(clang_line(line, known).driver, Driver::host) << line;
  }
  EXPECT_TRUE(clang_line("/bin/clang++ --offload-link a.o -o app", known).is_offload_link());
  EXPECT_EQ(clang_line("aarch64-linux-gnu-clang++-19 -c a.cu").driver, Driver::clang);
  EXPECT_EQ(clang_line("nvcc -ccbin clang++ -c a.cu").driver, Driver::nvcc);
}

TEST(Clang, CMakesRunsOfNvlinkAreOneLink) {
  const Invocation link = parse_invocation(as_one_link(
      {clang_line("/cuda/nvlink -arch=sm_80 --register-link-binaries=d/r.h -o=d/sm_80.cubin a.o"),
       clang_line("/cuda/nvlink -arch=sm_90 -o=d/sm_90.cubin a.o")}));
  EXPECT_EQ(link.phase, Phase::device_link);
  EXPECT_EQ(link.targets.size(), 2U);
  EXPECT_EQ(link.output, "/project/d/cmake_device_link.o");
  EXPECT_EQ(link.input_words(), Words{"/project/a.o"});
}

}  // namespace
}  // namespace cuda_budget
