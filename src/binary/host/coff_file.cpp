// The layouts are those of Microsoft's "PE Format" specification. An object is a header, a table of
// sections, their bytes, a table of symbols and a table of long names. An image has a DOS program,
// a signature and an "optional" header before its sections' table. A big object has a longer header
// and wider symbols.
#include "binary/host/coff_file.hpp"

#include <algorithm>
#include <array>

#include "binary/bytes.hpp"
#include "binary/host/name_allowance.hpp"

namespace cuda_budget {
namespace {

constexpr std::size_t coff_header_size = 20;
constexpr std::size_t big_header_size = 56;
constexpr std::size_t coff_section_size = 40;
constexpr std::size_t signature_pointer = 0x3c;
constexpr std::string_view image_signature{"PE\0\0", 4};
constexpr std::string_view coff_header = "the COFF header";

bool is_windows_machine(std::uint16_t machine) {
  // x64, Arm64, Arm64EC, Arm64X and x86.
  constexpr auto machines = std::to_array<std::uint16_t>({0x8664, 0xaa64, 0xa641, 0xa64e, 0x14c});
  return std::ranges::find(machines, machine) != machines.end();
}

/// These start with 0 for the machine and 0xffff for the count of sections. A version follows, and
/// then a GUID that names the format.
CoffKind anonymous_kind(std::string_view bytes) {
  constexpr std::string_view big_object_id =
      "\xC7\xA1\xBA\xD1\xEE\xBA\xA9\x4B\xAF\x20\xFA\xF6\x6A\xA4\xDC\xB8";
  if (!is_windows_machine(load<std::uint16_t>(bytes, 6, coff_header))) return CoffKind::none;
  if (load<std::uint16_t>(bytes, 4, coff_header) == 0) return CoffKind::import_member;
  const std::string_view id = bytes.substr(12, big_object_id.size());
  return big_object_id.starts_with(id) ? CoffKind::big_object : CoffKind::opaque_object;
}

std::string_view up_to_nul(std::string_view field) { return field.substr(0, field.find('\0')); }

/// A section's long name is "/" and its place in the table of names. Past seven digits it is "//"
/// and the place in base 64.
std::optional<std::uint64_t> place_of_long_name(std::string_view name) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  if (!name.starts_with('/')) return std::nullopt;
  if (!name.starts_with("//")) return parse_number(name.substr(1));
  std::uint64_t place = 0;
  for (const char digit : name.substr(2)) {
    if (digits.find(digit) == std::string_view::npos) return std::nullopt;
    place = place * digits.size() + digits.find(digit);
  }
  return place;
}

/// A linker keeps 8 bytes of a section's name.
std::string_view whole_name(std::string_view cut) {
  constexpr auto names = std::to_array<std::string_view>(
      {".nv_fatbin", "__nv_relfatbin", "__nv_module_id", ".llvm.offloading"});
  const auto* const found =
      std::ranges::find(names, cut, [](std::string_view name) { return name.substr(0, 8); });
  return found == names.end() ? cut : *found;
}

/// The field holds the name, or else four zeros and the name's place in the table.
std::string_view name_in(std::string_view field, std::string_view table, NameAllowance& names) {
  if (field.size() < 8 || load<std::uint32_t>(field, 0, "a name") != 0) return up_to_nul(field);
  const auto place = load<std::uint32_t>(field, 4, "a name");
  return place == 0 ? std::string_view{} : names.take(table, place);
}

/// LLVM writes the file's symbol last, where ELF has it before the symbols that it covers.
void put_a_lone_file_first(std::vector<ElfSymbol>& symbols) {
  if (std::ranges::count(symbols, elf::file_symbol, &ElfSymbol::type) != 1) return;
  const auto file = std::ranges::find(symbols, elf::file_symbol, &ElfSymbol::type);
  std::rotate(symbols.begin(), file, file + 1);
}

}  // namespace

CoffKind coff_kind(std::string_view bytes) {
  if (bytes.size() < coff_header_size) return CoffKind::none;
  if (bytes.starts_with("MZ") && bytes.size() >= signature_pointer + 4) {
    const auto at = load<std::uint32_t>(bytes, signature_pointer, coff_header);
    const bool is_signed = at < bytes.size() && bytes.substr(at).starts_with(image_signature);
    return is_signed ? CoffKind::image : CoffKind::none;
  }
  if (load<std::uint32_t>(bytes, 0, coff_header) == 0xffff0000) return anonymous_kind(bytes);
  const bool is_object = is_windows_machine(load<std::uint16_t>(bytes, 0, coff_header)) &&
                         load<std::uint16_t>(bytes, 16, coff_header) == 0;
  return is_object ? CoffKind::object : CoffKind::none;
}

CoffFile::CoffFile(std::string_view bytes) : bytes_(bytes), kind_(coff_kind(bytes)) {
  const bool is_big = kind_ == CoffKind::big_object;
  if (!is_big && kind_ != CoffKind::object && kind_ != CoffKind::image) {
    fail("not a Windows object, program or DLL");
  }
  std::uint64_t at = 0;
  if (kind_ == CoffKind::image) {
    at = load<std::uint32_t>(bytes, signature_pointer, coff_header) + image_signature.size();
  }
  const auto header = slice(bytes, at, is_big ? big_header_size : coff_header_size, coff_header);
  const auto field = [&](std::size_t plain, std::size_t big) -> std::uint64_t {
    return load<std::uint32_t>(header, is_big ? big : plain, coff_header);
  };
  at += header.size();
  if (kind_ == CoffKind::image) {
    optional_header_ = slice(bytes, at, load<std::uint16_t>(header, 16, coff_header), coff_header);
    at += optional_header_.size();
  }
  if (const std::uint64_t symbols_at = field(8, 48); symbols_at != 0) {
    symbol_rows_ = slice(bytes, symbols_at, field(12, 52) * (is_big ? 20 : 18), "the symbol table");
    constexpr std::string_view table = "the table of names";
    const std::uint64_t names_at = symbols_at + symbol_rows_.size();
    long_names_ = slice(bytes, names_at, load<std::uint32_t>(bytes, names_at, table), table);
  }
  const std::uint64_t count = is_big ? field(0, 44) : load<std::uint16_t>(header, 2, coff_header);
  read_sections(slice(bytes, at, count * coff_section_size, "the COFF section table"));
}

void CoffFile::read_sections(std::string_view table) {
  constexpr std::string_view section = "a COFF section";
  constexpr std::uint32_t program_bits = 1;
  NameAllowance names(bytes_.size());
  sections_.resize(1);
  loaded_at_.resize(1);
  for (; !table.empty(); table.remove_prefix(coff_section_size)) {
    const auto field = [&](std::size_t at) { return load<std::uint32_t>(table, at, section); };
    std::string_view name = up_to_nul(table.substr(0, 8));
    if (const auto place = place_of_long_name(name)) name = names.take(long_names_, *place);
    const bool has_bytes = field(20) != 0;
    std::string_view stored = has_bytes ? slice(bytes_, field(20), field(16), section) : "";
    // An image pads each section in the file, and gives its true size apart.
    if (!relocatable() && field(8) != 0) stored = stored.substr(0, field(8));
    ElfSection& added = sections_.emplace_back();
    added.name = relocatable() ? name : whole_name(name);
    added.bytes = stored;
    added.size = stored.size();
    added.type = has_bytes ? program_bits : elf::section_without_bytes;
    loaded_at_.push_back(field(12));
  }
}

std::vector<ElfSymbol> CoffFile::symbols() const {
  constexpr std::string_view symbol = "a symbol";
  constexpr std::uint8_t external = 2;
  constexpr std::uint8_t file = 103;
  constexpr std::uint8_t weak_external = 105;
  constexpr std::uint32_t in_no_section = 0xffffffff;
  const bool is_big = kind_ == CoffKind::big_object;
  const std::size_t row_size = is_big ? 20 : 18;
  NameAllowance names(bytes_.size());
  std::vector<ElfSymbol> symbols;
  for (std::size_t at = 0; at < symbol_rows_.size();) {
    const std::string_view row = symbol_rows_.substr(at, row_size);
    const auto storage = load<std::uint8_t>(row, row_size - 2, symbol);
    const std::string_view more =
        slice(symbol_rows_, at + row_size, load<std::uint8_t>(row, row_size - 1, symbol) * row_size,
              symbol);
    at += row_size + more.size();
    ElfSymbol read;
    read.name = name_in(storage == file ? more : row.substr(0, 8), long_names_, names);
    read.value = load<std::uint32_t>(row, 8, symbol);
    read.section =
        is_big ? load<std::uint32_t>(row, 12, symbol) : load<std::uint16_t>(row, 12, symbol);
    if (storage == file) read.type = elf::file_symbol;
    if (storage == external) read.binding = elf::global_binding;
    if (storage == weak_external) read.binding = elf::weak_binding;
    // With a size for its value, a symbol without a section is a common block, and so defined.
    if (read.section == 0 && read.value != 0) read.section = in_no_section;
    const bool names_a_section =
        read.binding == elf::local_binding && storage != file &&
        (read.name.starts_with('.') ||
         (!more.empty() && load<std::uint16_t>(row, row_size - 4, symbol) == 0));
    if (!names_a_section) symbols.push_back(read);
  }
  put_a_lone_file_first(symbols);
  return symbols;
}

std::string_view CoffFile::bytes_from(std::uint32_t address) const {
  // The sections of an image are in the order of their addresses.
  const auto after =
      std::ranges::partition_point(loaded_at_, [&](auto at) { return at <= address; });
  const auto index =
      static_cast<std::size_t>(std::max(after - loaded_at_.begin(), std::ptrdiff_t{1}) - 1);
  const std::string_view section = sections_[index].bytes;
  const std::uint32_t offset = address - loaded_at_[index];
  if (offset >= section.size()) fail("damaged: its imports lie in no section");
  return section.substr(offset);
}

Words CoffFile::imported_libraries() const {
  struct Table {
    std::size_t directory, row_size, name_at;
  };
  constexpr std::string_view imports = "the table of imports";
  constexpr std::uint16_t wide_magic = 0x20b;
  if (relocatable()) return {};
  const std::size_t directories_at =
      load<std::uint16_t>(optional_header_, 0, coff_header) == wide_magic ? 112 : 96;
  const auto directories = load<std::uint32_t>(optional_header_, directories_at - 4, coff_header);
  NameAllowance names(bytes_.size());
  Words libraries;
  for (const Table table : {Table{1, 20, 12}, Table{13, 32, 4}}) {
    if (table.directory >= directories) continue;
    const auto address =
        load<std::uint32_t>(optional_header_, directories_at + 8 * table.directory, coff_header);
    if (address == 0) continue;
    const std::string_view rows = bytes_from(address);
    for (std::size_t at = table.name_at;; at += table.row_size) {
      const auto name = load<std::uint32_t>(rows, at, imports);
      if (name == 0) break;
      libraries.emplace_back(names.take(bytes_from(name), 0));
    }
  }
  return libraries;
}

}  // namespace cuda_budget
