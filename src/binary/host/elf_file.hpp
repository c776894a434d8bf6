// The sections and symbols of an ELF file in memory. Cubins are ELF files too.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace cuda_budget {

/// The values that the System V ABI gives to the types of sections and symbols, and to bindings.
namespace elf {
constexpr std::uint32_t relocations_with_addends = 4;
constexpr std::uint32_t section_without_bytes = 8;
constexpr std::uint32_t plain_relocations = 9;
constexpr unsigned data_symbol = 1;
constexpr unsigned function_symbol = 2;
constexpr unsigned file_symbol = 4;
constexpr unsigned local_binding = 0;
constexpr unsigned global_binding = 1;
constexpr unsigned weak_binding = 2;
}  // namespace elf

struct ElfSection {
  std::string_view name;
  std::string_view bytes;  ///< empty where the file holds none
  std::uint64_t size = 0;
  std::uint64_t align = 1;
  std::uint64_t flags = 0;
  std::uint64_t address = 0;
  std::uint32_t type = 0;
  std::uint32_t info = 0;
  std::uint32_t link = 0;
};

struct ElfSymbol {
  std::string_view name;
  std::uint64_t value = 0;
  std::uint64_t size = 0;
  std::uint32_t section = 0;  ///< 0 if undefined; may lie past the last section
  unsigned type = 0;
  unsigned binding = 0;
  unsigned other = 0;
};

struct ElfRelocation {
  std::uint64_t offset = 0;
  std::uint32_t symbol = 0;
};

bool is_elf(std::string_view bytes);
/// Whether it is GPU code rather than a host file.
bool is_cubin(std::string_view bytes);

/// Views point into the bytes given, which must outlive them.
class ElfFile {
 public:
  explicit ElfFile(std::string_view bytes);

  [[nodiscard]] bool relocatable() const { return relocatable_; }
  /// A cubin compiled with `-ewp`.
  [[nodiscard]] bool extensible() const { return extensible_; }
  [[nodiscard]] unsigned os_abi() const { return os_abi_; }
  [[nodiscard]] std::uint32_t version() const { return version_; }
  [[nodiscard]] std::uint32_t flags() const { return flags_; }
  [[nodiscard]] const std::vector<ElfSection>& sections() const { return sections_; }
  [[nodiscard]] const ElfSection* find(std::string_view name) const;
  /// The content of a section; empty if there is none.
  [[nodiscard]] std::string_view content(std::string_view name) const;
  [[nodiscard]] std::vector<ElfSymbol> symbols(std::string_view table_name = ".symtab") const;

 private:
  std::size_t file_size_;
  std::vector<ElfSection> sections_;
  bool relocatable_ = false;
  bool extensible_ = false;
  unsigned os_abi_ = 0;
  std::uint32_t version_ = 0;
  std::uint32_t flags_ = 0;
};

std::vector<ElfRelocation> relocations(const ElfSection& section);

}  // namespace cuda_budget
