// Follows the pointers that an ELF file keeps in its data.
#pragma once

#include <map>
#include <string_view>

#include "binary/host/elf_file.hpp"

namespace cuda_budget {

/// The pointers of one section. In an object they are relocations. In a program they are addresses,
/// which the loader may still have to fill in.
class ElfPointers {
 public:
  /// `section` is one of those of `elf`, and both must outlive this.
  ElfPointers(const ElfFile& elf, const ElfSection& section);

  /// Returns the bytes from where the pointer at `offset` points to the end of that section. They
  /// are empty if it points at nothing in the file.
  [[nodiscard]] std::string_view target_of(std::uint64_t offset) const;

 private:
  [[nodiscard]] std::string_view bytes_at(std::uint64_t address) const;

  const ElfSection* section_;
  std::map<std::uint64_t, std::string_view> loaded_sections_;  ///< By address.
  std::map<std::uint64_t, std::string_view> relocated_;        ///< By offset in the section.
};

}  // namespace cuda_budget
