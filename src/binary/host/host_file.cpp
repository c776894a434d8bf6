#include "binary/host/host_file.hpp"

#include <algorithm>

namespace cuda_budget {
namespace {

std::variant<ElfFile, CoffFile> read_either(std::string_view bytes) {
  if (coff_kind(bytes) == CoffKind::none) return ElfFile(bytes);
  return CoffFile(bytes);
}

}  // namespace

bool is_host_file(std::string_view bytes) {
  if (is_elf(bytes)) return !is_cubin(bytes);
  const CoffKind kind = coff_kind(bytes);
  return kind == CoffKind::object || kind == CoffKind::big_object || kind == CoffKind::image;
}

HostFile::HostFile(std::string_view bytes) : file_(read_either(bytes)) {}

bool HostFile::relocatable() const {
  return std::visit([](const auto& file) { return file.relocatable(); }, file_);
}

const std::vector<ElfSection>& HostFile::sections() const {
  return is_for_windows() ? std::get<CoffFile>(file_).sections()
                          : std::get<ElfFile>(file_).sections();
}

const ElfSection* HostFile::find(std::string_view name) const {
  const auto found = std::ranges::find(sections(), name, &ElfSection::name);
  return found == sections().end() ? nullptr : &*found;
}

std::string_view HostFile::content(std::string_view name) const {
  const ElfSection* section = find(name);
  return section == nullptr ? std::string_view{} : section->bytes;
}

std::vector<ElfSymbol> HostFile::symbols() const {
  return std::visit([](const auto& file) { return file.symbols(); }, file_);
}

std::string_view HostFile::symbol_names() const {
  return is_for_windows() ? std::get<CoffFile>(file_).long_names() : content(".strtab");
}

}  // namespace cuda_budget
