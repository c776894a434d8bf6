#include "binary/host/elf_file.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

#include "binary/bytes.hpp"
#include "binary/host/name_allowance.hpp"

namespace cuda_budget {
namespace {

constexpr std::uint16_t cuda_machine = 190;
/// A field that holds this has its real value elsewhere, since that needs more than 16 bits.
constexpr std::uint16_t escaped_index = 0xffff;

// The rows of a 64-bit ELF file, as the System V ABI lays them out.
struct FileHeader {
  std::array<std::uint8_t, 4> magic;
  std::uint8_t word_size, byte_order, ident_version, os_abi;
  std::array<std::uint8_t, 8> padding;
  std::uint16_t type, machine;
  std::uint32_t version;
  std::uint64_t entry, segments_offset, sections_offset;
  std::uint32_t flags;
  std::uint16_t header_size, segment_size, segment_count, section_size, section_count, names_index;
};
struct SectionRow {
  std::uint32_t name, type;
  std::uint64_t flags, address, offset, size;
  std::uint32_t link, info;
  std::uint64_t align, entry_size;
};
struct SymbolRow {
  std::uint32_t name;
  std::uint8_t info, other;
  std::uint16_t section;
  std::uint64_t value, size;
};
struct RelocationRow {
  std::uint64_t offset;
  std::uint32_t type, symbol;
};
static_assert(sizeof(FileHeader) == 64 && sizeof(SectionRow) == 64 && sizeof(SymbolRow) == 24);

/// A file with 65,280 sections or more keeps their count and the index of their names in the first
/// row. Large device links have that many.
std::vector<SectionRow> read_section_table(std::string_view bytes, const FileHeader& header) {
  const std::uint64_t room = header.sections_offset < bytes.size()
                                 ? (bytes.size() - header.sections_offset) / sizeof(SectionRow)
                                 : 0;
  const auto row = [&](std::size_t i) {
    return load<SectionRow>(bytes, header.sections_offset + i * sizeof(SectionRow),
                            "an ELF section");
  };
  const std::uint64_t count =
      header.section_count == 0 && room > 0 ? row(0).size : header.section_count;
  std::vector<SectionRow> rows(count <= room ? count : 0);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = row(i);
  return rows;
}

/// Relocatable cubins give their sections without content types of their own.
bool holds_bytes(std::uint32_t type, bool cubin) {
  constexpr std::uint32_t cuda_zeroed = 0x70000007;
  constexpr std::uint32_t cuda_local = 0x70000009;
  constexpr std::uint32_t cuda_shared = 0x7000000a;
  constexpr std::uint32_t cuda_reserved_shared = 0x70000015;
  const bool cuda_empty = type == cuda_zeroed || type == cuda_local || type == cuda_shared ||
                          type == cuda_reserved_shared;
  return type != elf::section_without_bytes && type != 0 && !(cubin && cuda_empty);
}

}  // namespace

bool is_elf(std::string_view bytes) { return bytes.starts_with("\177ELF"); }

bool is_cubin(std::string_view bytes) {
  return is_elf(bytes) && load<std::uint16_t>(bytes, offsetof(FileHeader, machine),
                                              "the ELF header") == cuda_machine;
}

ElfFile::ElfFile(std::string_view bytes) : file_size_(bytes.size()) {
  constexpr std::uint16_t relocatable_type = 1;
  constexpr std::uint16_t first_processor_type = 0xff00;
  const auto header = load<FileHeader>(bytes, 0, "the ELF header");
  if (header.word_size != 2 || header.byte_order != 1) {
    fail("only 64-bit little-endian ELF files are supported");
  }
  extensible_ = header.machine == cuda_machine && header.type == first_processor_type;
  relocatable_ = header.type == relocatable_type || extensible_;
  os_abi_ = header.os_abi;
  version_ = header.version;
  flags_ = header.flags;
  if (header.sections_offset == 0) fail("it has no section table");

  const std::vector<SectionRow> rows = read_section_table(bytes, header);
  const std::size_t names_index =
      header.names_index == escaped_index && !rows.empty() ? rows.front().link : header.names_index;
  if (names_index >= rows.size())
    fail("truncated or damaged: its ELF section table cannot be read");
  sections_.resize(rows.size());
  for (std::size_t i = 1; i < rows.size(); ++i) {
    const SectionRow& row = rows[i];
    // A row of zeros would read as a section less. Only the tools that edit programs leave any.
    const bool is_edited = !relocatable_ && header.machine != cuda_machine && i + 1 < rows.size();
    if (row.type == 0 && !is_edited) fail("damaged: part of its ELF section table is zeros");
    sections_[i] = {.name = {},
                    .bytes = holds_bytes(row.type, header.machine == cuda_machine)
                                 ? slice(bytes, row.offset, row.size, "an ELF section")
                                 : std::string_view{},
                    .size = plausible_size(row.size),
                    .align = std::max<std::uint64_t>(plausible_size(row.align), 1),
                    .flags = row.flags,
                    .address = row.address,
                    .type = row.type,
                    .info = row.info,
                    .link = row.link};
  }
  NameAllowance names(file_size_);
  for (std::size_t i = 1; i < rows.size(); ++i) {
    sections_[i].name = names.take(sections_[names_index].bytes, rows[i].name);
  }
}

const ElfSection* ElfFile::find(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &ElfSection::name);
  return found == sections_.end() ? nullptr : &*found;
}

std::string_view ElfFile::content(std::string_view name) const {
  const ElfSection* section = find(name);
  return section == nullptr ? std::string_view{} : section->bytes;
}

std::vector<ElfSymbol> ElfFile::symbols(std::string_view table_name) const {
  const ElfSection* table = find(table_name);
  if (table == nullptr) return {};
  if (table->link >= sections_.size()) fail("damaged: its symbols have no names");
  const std::string_view large_indices = content(std::string(table_name) + "_shndx");
  NameAllowance names(file_size_);
  std::vector<ElfSymbol> symbols(table->bytes.size() / sizeof(SymbolRow));
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    const auto row = load<SymbolRow>(table->bytes, i * sizeof(SymbolRow), "a symbol");
    // nvlink leaves section 0xfff2 unescaped, so other reserved indices are taken as they stand.
    symbols[i] = {.name = names.take(sections_[table->link].bytes, row.name),
                  .value = row.value,
                  .size = row.size,
                  .section = row.section == escaped_index
                                 ? load<std::uint32_t>(large_indices, i * 4, "a section index")
                                 : row.section,
                  .type = row.info & 0xfU,
                  .binding = unsigned{row.info} >> 4U,
                  .other = row.other};
  }
  return symbols;
}

std::vector<ElfRelocation> relocations(const ElfSection& section) {
  const std::size_t stride =
      sizeof(RelocationRow) + (section.type == elf::relocations_with_addends ? 8 : 0);
  std::vector<ElfRelocation> rows(section.bytes.size() / stride);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto row = load<RelocationRow>(section.bytes, i * stride, "a relocation");
    rows[i] = {row.offset, row.symbol};
  }
  return rows;
}

}  // namespace cuda_budget
