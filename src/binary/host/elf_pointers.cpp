#include "binary/host/elf_pointers.hpp"

#include "binary/bytes.hpp"

namespace cuda_budget {

ElfPointers::ElfPointers(const ElfFile& elf, const ElfSection& section) : section_(&section) {
  constexpr std::string_view field = "a relocation";
  constexpr std::uint64_t loaded_flag = 2;
  constexpr std::size_t row = 24;
  const std::vector<ElfSection>& sections = elf.sections();
  for (const ElfSection& other : sections) {
    if (!elf.relocatable() && (other.flags & loaded_flag) != 0 && !other.bytes.empty())
      loaded_sections_[other.address] = other.bytes;
  }
  const std::string_view rows =
      elf.content(elf.relocatable() ? ".rela" + std::string(section.name) : ".rela.dyn");
  const auto symbols = elf.relocatable() ? elf.symbols() : std::vector<ElfSymbol>{};
  for (std::size_t at = 0; at + row <= rows.size(); at += row) {
    const std::uint64_t offset = load<std::uint64_t>(rows, at, field) - section.address;
    if (offset >= section.bytes.size()) continue;
    const auto symbol = load<std::uint32_t>(rows, at + 12, field);
    const auto addend = load<std::uint64_t>(rows, at + 16, field);
    if (symbol == 0) {
      relocated_[offset] = bytes_at(addend);
    } else if (symbol < symbols.size() && symbols[symbol].section < sections.size()) {
      const std::string_view target = sections[symbols[symbol].section].bytes;
      relocated_[offset] =
          target.substr(std::min<std::uint64_t>(symbols[symbol].value + addend, target.size()));
    }
  }
}

std::string_view ElfPointers::target_of(std::uint64_t offset) const {
  const auto found = relocated_.find(offset);
  return found != relocated_.end()
             ? found->second
             : bytes_at(load<std::uint64_t>(section_->bytes, offset, "a pointer"));
}

std::string_view ElfPointers::bytes_at(std::uint64_t address) const {
  const auto after = loaded_sections_.upper_bound(address);
  if (after == loaded_sections_.begin()) return {};
  const auto& [start, bytes] = *std::prev(after);
  return bytes.substr(std::min<std::uint64_t>(address - start, bytes.size()));
}

}  // namespace cuda_budget
