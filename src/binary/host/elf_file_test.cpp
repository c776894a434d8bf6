#include "binary/host/elf_file.hpp"

#include <cstring>

#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

template <class Integer>
void overwrite(std::string& bytes, std::size_t at, Integer value) {
  std::memcpy(&bytes.at(at), &value, sizeof value);
}

TEST(ElfFile, FindsSectionsAndSymbols) {
  const std::string bytes = read_file(sample_binary("host.o"));
  const ElfFile elf(bytes);
  EXPECT_TRUE(elf.relocatable());
  EXPECT_FALSE(is_cubin(bytes));
  const auto symbols = elf.symbols();
  const auto function = std::ranges::find(symbols, "_Z9host_onlyv", &ElfSymbol::name);
  ASSERT_NE(function, symbols.end());
  EXPECT_EQ(function->type, elf::function_symbol);
  EXPECT_EQ(elf.sections().at(function->section).name, ".text");
  EXPECT_EQ(elf.content(".text").size(), function->size);
}

TEST(ElfFile, ReadsExtendedSectionNumbers) {
  const std::string plain = read_file(sample_binary("host.o"));
  const ElfFile before(plain);
  const std::size_t count = before.sections().size();
  const std::size_t first_row = plain.size() - 64 * count;
  std::string extended = plain;
  overwrite(extended, 60, std::uint16_t{0});
  overwrite(extended, 62, std::uint16_t{0xffff});
  overwrite(extended, first_row + 32, std::uint64_t{count});
  overwrite(extended, first_row + 40,
            static_cast<std::uint32_t>(before.find(".shstrtab") - before.sections().data()));
  EXPECT_EQ(ElfFile(extended).sections().size(), count);
  EXPECT_EQ(ElfFile(extended).content(".text"), before.content(".text"));
}

TEST(ElfFile, CutShortAnywhereItIsRefused) {
  const std::string bytes = read_file(sample_binary("host.o"));
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(ElfFile(std::string_view(bytes).substr(0, size)), Error) << size;
  }
}

}  // namespace

}  // namespace cuda_budget
