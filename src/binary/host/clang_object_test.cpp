#include "binary/host/clang_object.hpp"

#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

DeviceObject clang_sample(const std::string& name) {
  return open_device_file(sample_binary(name)).at(0);
}

TEST(ClangObject, EachFatbinOfALibraryHasItsSource) {
  const DeviceObject library = clang_sample("clang-whole.so");
  ASSERT_EQ(library.code.size(), 2U);
  EXPECT_EQ(library.code[0].source, Location{"whole.cu"});
  EXPECT_EQ(library.code[1].source, Location{"callee.cu"});
  EXPECT_EQ(library.code[1].compiler, Compiler::clang);
  EXPECT_EQ(clang_sample("whole.o").code.at(0).compiler, Compiler::nvcc);
}

TEST(ClangObject, TheNewDriversObjectAwaitsALink) {
  const DeviceObject object = clang_sample("clang-caller.o");
  ASSERT_EQ(object.code.size(), 1U);
  EXPECT_TRUE(object.code[0].relocatable);
  EXPECT_EQ(object.code[0].source, Location{"caller.cu"});
  EXPECT_TRUE(object.lost_kernels.empty());
}

TEST(ClangObject, ClangsOwnLinkGivesOneLinkedModuleForEachGpu) {
  const Measured measured = measure_samples({"clang-linked.so"});
  EXPECT_TRUE(measured.gaps.empty());
  ASSERT_EQ(measured.modules.size(), 2U);
  for (const Module& module : measured.modules) {
    EXPECT_EQ(module.kind, ModuleKind::rdc);
    EXPECT_EQ(module.constant.used, 50 * sizeof(int) + 3 * sizeof(double));
  }
}

TEST(ClangObject, AnyOtherLinkLosesTheKernels) {
  for (const char* name : {"clang-lost.so", "clang-22-lost.so"}) {
    EXPECT_EQ(clang_sample(name).lost_kernels, Words{"_Z3mixPi"}) << name;
    const Measured measured = measure_samples({name});
    ASSERT_EQ(measured.gaps.size(), 1U) << name;
    EXPECT_TRUE(contains(measured.gaps[0].reason, "1 kernel: mix")) << measured.gaps[0].reason;
    EXPECT_EQ(report_on(measured, {"CMEM 1K"}).verdict, Verdict::fail) << name;
  }
}

TEST(ClangObject, AnOpenMpRegionIsAKernel) {
  const Measured measured = measure_samples({"clang-openmp.o"});
  EXPECT_EQ(measured.modules.at(0).kernels.at(0).name, "twice::{omp target#2}");
}

}  // namespace
}  // namespace cuda_budget
