// The sections and symbols of a Windows object, program or DLL in memory. They are given in ELF's
// terms, so that the same code finds the device code in both.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "binary/host/elf_file.hpp"
#include "support/text.hpp"

namespace cuda_budget {

enum class CoffKind : std::uint8_t {
  none,
  object,
  big_object,     ///< It was compiled with `/bigobj`, and counts its sections in 32 bits.
  image,          ///< A program or a DLL.
  import_member,  ///< A member of an import library, which only names a symbol of a DLL.
  opaque_object,  ///< It is in a private format of Microsoft's compiler, as under `/GL`.
};

/// Tells the kind by the first bytes alone. It never throws.
CoffKind coff_kind(std::string_view bytes);

/// Reads an object, a big object or an image. Views point into the bytes given, which must outlive
/// them.
class CoffFile {
 public:
  explicit CoffFile(std::string_view bytes);

  [[nodiscard]] bool relocatable() const { return kind_ != CoffKind::image; }
  /// The first is a blank, since COFF counts from 1. Every address is 0, since symbols count from
  /// the start of their section. The names of CUDA's sections are whole, though images cut them.
  [[nodiscard]] const std::vector<ElfSection>& sections() const { return sections_; }
  /// Microsoft's linker leaves none in an image.
  [[nodiscard]] std::vector<ElfSymbol> symbols() const;
  /// Returns the table of the names that are longer than 8 bytes.
  [[nodiscard]] std::string_view long_names() const { return long_names_; }
  /// Returns the DLLs that an image loads, at its start or on first use.
  [[nodiscard]] Words imported_libraries() const;

 private:
  void read_sections(std::string_view table);
  [[nodiscard]] std::string_view bytes_from(std::uint32_t address) const;

  std::string_view bytes_;
  CoffKind kind_;
  std::string_view optional_header_;
  std::string_view symbol_rows_;
  std::string_view long_names_;
  std::vector<ElfSection> sections_;
  std::vector<std::uint32_t> loaded_at_;  ///< For each section, its address in a loaded image.
};

}  // namespace cuda_budget
