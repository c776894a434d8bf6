#include "binary/device/fatbin.hpp"

#include "binary/device/ptx.hpp"
#include "binary/host/elf_file.hpp"
#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

TEST(Fatbin, UnpacksBothKindsOfCompression) {
  for (const char* name : {"zstd.fatbin", "lz4.fatbin"}) {
    const std::string bytes = read_file(sample_binary(name));
    const std::vector<FatbinEntry> entries = read_fatbin(bytes);
    ASSERT_EQ(entries.size(), 2U) << name;
    Unpacker unpacker;
    for (const FatbinEntry& entry : entries) {
      EXPECT_EQ(entry.arch, Arch{80});
      const std::string_view code = unpacker.unpack(entry);
      EXPECT_GT(code.size(), entry.payload.size());
      EXPECT_TRUE(entry.code == Code::machine ? is_cubin(code) : is_ptx(code));
    }
  }
}

TEST(Fatbin, SplitsASectionAndRefusesOneThatIsCutShort) {
  const std::string one = read_file(sample_binary("zstd.fatbin"));
  const std::string section = one + std::string(8, '\0') + one;
  EXPECT_EQ(split_fatbins(section), (std::vector<std::string_view>{one, one}));
  EXPECT_THROW(split_fatbins(std::string_view(section).substr(0, section.size() - 1)), Error);
}

}  // namespace

}  // namespace cuda_budget
