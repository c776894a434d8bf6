// The fuzz targets, on real input and on seeded damage to it. The sanitizers watch both.
#include "fuzz/targets.hpp"

#include <random>

#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

TEST(FuzzTargets, AcceptRealInputAndSurviveDamage) {
  const std::map<std::string, Words> samples = {
      {"objects",
       {"binaries/caller.o", "binaries/libparts.a", "binaries/libcuda12.so",
        "binaries/clang-whole.so", "binaries/clang-linked.so", "binaries/clang-22-lost.so"}},
      {"fatbin", {"binaries/zstd.fatbin", "binaries/lz4.fatbin"}},
      {"offload", {"binaries/clang-caller.offload"}},
      {"cubin", {"binaries/debug.cubin"}},
      {"ptx", {"binaries/caller.ptx"}},
      {"listing", {"fuzz/listing.txt"}},
#ifndef _WIN32
      {"launches",
       {"binaries/launches-gcc-x86-O2.o", "binaries/launches-clang-arm-O0.o",
        "binaries/launches-x86.so"}},
#endif
      {"sizes", {"binaries/zstd.fatbin", "binaries/debug.cubin", "binaries/caller.ptx"}},
      {"embedded", {"binaries/whole.o", "binaries/debug.cubin"}},
      {"logs", {"fuzz/errors.log"}},
      {"build",
       {"fuzz/build-files/app.plan", "fuzz/build-files/makefiles.txt",
        "cases/bank-overflow/CMakeLists.txt"}},
      {"json",
       {"stored/version-1/baseline.json", "stored/version-1/record.json",
        "stored/version-1/report.json"}},
      {"sources", {"fuzz/seed.cu"}},
      {"coff", {"binaries/windows/caller.obj"}},
      {"bigobj", {"binaries/windows/whole-big.obj"}},
      {"lib", {"binaries/windows/parts.lib", "binaries/windows/linked.lib"}},
      {"exe", {"binaries/windows/whole.exe"}},
      {"dll", {"binaries/windows/linked.dll"}},
  };
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): it must repeat
  for (const auto& [target, files] : samples) {
    for (const std::string& file : files) {
      const std::string real = read_file(Path(TEST_FOLDER) / file);
      EXPECT_TRUE(run_fuzz_target(target, real)) << file;
      for (int round = 0; round < 60; ++round) {
        std::string damaged =
            real.substr(0, round % 4 == 0 ? random() % real.size() + 1 : real.size());
        for (int i = 0; i <= round % 8; ++i)
          damaged[random() % damaged.size()] = static_cast<char>(random());
        EXPECT_NO_THROW(run_fuzz_target(target, damaged)) << file << " in round " << round;
      }
    }
  }
}

}  // namespace

}  // namespace cuda_budget
