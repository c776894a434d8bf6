// An object, program or shared library of Linux or of Windows, behind one interface.
#pragma once

#include <string_view>
#include <variant>
#include <vector>

#include "binary/host/coff_file.hpp"
#include "binary/host/elf_file.hpp"

namespace cuda_budget {

/// Whether HostFile takes the bytes for one of its formats. A cubin is not a host file.
bool is_host_file(std::string_view bytes);

/// Views point into the bytes given, which must outlive them.
class HostFile {
 public:
  explicit HostFile(std::string_view bytes);

  [[nodiscard]] bool is_for_windows() const { return std::holds_alternative<CoffFile>(file_); }
  /// Returns null for a Windows file.
  [[nodiscard]] const ElfFile* as_elf() const { return std::get_if<ElfFile>(&file_); }
  [[nodiscard]] bool relocatable() const;
  [[nodiscard]] const std::vector<ElfSection>& sections() const;
  [[nodiscard]] const ElfSection* find(std::string_view name) const;
  /// Returns the bytes of a section, which are empty if there is none.
  [[nodiscard]] std::string_view content(std::string_view name) const;
  [[nodiscard]] std::vector<ElfSymbol> symbols() const;
  /// Returns bytes that hold every symbol's name of over 8 letters. They are quick to search.
  [[nodiscard]] std::string_view symbol_names() const;

 private:
  std::variant<ElfFile, CoffFile> file_;
};

}  // namespace cuda_budget
