// nvcc leaves these sections in a host object:
//
//   .nv_fatbin        code that is ready to load: a whole-program file's, or a device link's
//   __nv_relfatbin    input for a device link. Executables keep it beside the link's result.
//   __nv_module_id    the unit's id; after a device link, `def <id>` for each input
//   .nvHRKE, .nvHRKI  the kernels that host code names, as globs; .nvHRCE and .nvHRCI for constants
//
// `nvcc -r` joins its inputs into one object and adds their incremental link, under the file symbol
// `prelink.stub`. That fatbin repeats the others, so it is left out.
#include "binary/host/host_object.hpp"

#include <algorithm>
#include <map>

#include "binary/bytes.hpp"
#include "binary/device/fatbin.hpp"
#include "binary/host/clang_object.hpp"
#include "binary/host/embedded_sections.hpp"
#include "binary/host/host_file.hpp"
#include "support/lists.hpp"
#include "support/text.hpp"

namespace cuda_budget {
namespace {

constexpr std::string_view whole_program_registration = "__cudaRegisterFatBinary";
constexpr std::string_view relocatable_registration = "__cudaRegisterLinkedBinary";

Words strings_of(const HostFile& host, std::initializer_list<std::string_view> sections) {
  Words strings;
  for (const std::string_view section : sections) {
    for (const auto piece : split(host.content(section), '\0')) {
      if (!piece.empty()) strings.emplace_back(piece);
    }
  }
  return strings;
}

/// A module id starts `_<hash>_<length>_<name>`. The name is the source's, with `_` for each sign.
std::string_view name_in_module_id(std::string_view module_id) {
  const auto fields = split(module_id, '_');
  const auto length = fields.size() > 3 ? parse_number(fields[2]) : std::nullopt;
  if (!length) return {};
  const auto name =
      module_id.substr(fields[0].size() + fields[1].size() + fields[2].size() + 3, *length);
  return name.size() == *length ? name : std::string_view{};
}

/// The host compiler saw `tmpxft_<process>_<counter>_<stem>.cudafe1.cpp`. The source's extension is
/// lost there, but a module id holds it.
std::optional<Location> source_name_from(std::string_view file_symbol, std::string_view module_id) {
  const auto end = file_symbol.rfind(".cudafe1.");
  if (end == std::string_view::npos) return std::nullopt;
  std::string_view stem = file_symbol.substr(0, end);
  if (stem.starts_with("tmpxft_")) stem.remove_prefix(stem.find('_', stem.find('-')) + 1);
  if (const auto arch = stem.rfind(".compute_"); arch != std::string_view::npos) {
    stem = stem.substr(0, arch);
  }
  const std::string_view name = name_in_module_id(module_id);
  if (name.size() > stem.size() + 1 && name[stem.size()] == '_') {
    return Location{std::string(stem) + "." + std::string(name.substr(stem.size() + 1))};
  }
  return Location{std::string(stem) + ".cu"};
}

/// Microsoft's tools write no file symbol. But NVIDIA's rule for Visual Studio and CMake's Ninja
/// files both name the object of `k.cu` `k.cu.obj`, and relocatable code has its module id.
std::optional<Location> windows_source_of(const DeviceObject& object, const DeviceCode& code) {
  const Path file = object.member ? Path(*object.member) : object.path;
  if (object.code.size() == 1 && lower(file.string()).ends_with(".cu.obj"))
    return Location{file.stem().string()};
  std::string name(code.relocatable ? name_in_module_id(code.module_id) : "");
  const auto dot = name.rfind('_');
  if (dot == std::string::npos) return std::nullopt;
  name[dot] = '.';
  return Location{name};
}

/// Each unit's local symbols follow its file symbol, and `fatbinData` among them marks its fatbin.
/// With `-enable-tile`, `fatbinDataAlt` marks a second one for its tile kernels.
std::map<std::pair<std::size_t, Size>, std::string_view> file_symbols_by_place(
    const HostFile& host) {
  std::map<std::pair<std::size_t, Size>, std::string_view> files;
  std::string_view file;
  for (const ElfSymbol& symbol : host.symbols()) {
    if (symbol.type == elf::file_symbol) file = symbol.name;
    if (symbol.name == "fatbinData" || symbol.name == "fatbinDataAlt")
      files[{symbol.section, symbol.value}] = file;
  }
  return files;
}

void add_clangs_code(const HostFile& host, DeviceObject& object) {
  if (const ElfFile* elf = host.as_elf()) {
    add_what_clang_left(*elf, object);
  } else {
    append(object.code,
           code_of_offload_section(host.content(".llvm.offloading"), object.host_linked));
  }
}

}  // namespace

void read_host_object(DeviceObject& object) {
  const HostFile host(object.bytes);
  object.host_linked = !host.relocatable();
  if (host.find(".nv_fatbin") == nullptr && host.find("__nv_relfatbin") == nullptr) {
    add_clangs_code(host, object);
    add_embedded_code(host, object);
    return;
  }

  // A Windows image has no symbols, so only these can name its relocatable code.
  const bool needs_ids = !object.host_linked || host.is_for_windows();
  Words own_ids;
  for (const std::string& id : strings_of(host, {"__nv_module_id"})) {
    if (id.starts_with("def ")) {
      object.from_device_link = true;
      object.linked_module_ids.push_back(id.substr(4));
    } else if (needs_ids && id != "__NV_MODULE_ID") {
      own_ids.push_back(id);
    }
  }
  object.host_references = {strings_of(host, {".nvHRKE", ".nvHRKI"}),
                            strings_of(host, {".nvHRCE", ".nvHRCI"})};
  auto files = file_symbols_by_place(host);
  for (std::size_t i = 0; i < host.sections().size(); ++i) {
    const ElfSection& section = host.sections()[i];
    const bool relocatable = section.name == "__nv_relfatbin";
    if (!relocatable && section.name != ".nv_fatbin") continue;
    const std::vector<std::string_view> fatbins = split_fatbins(section.bytes);
    const bool ids_match = own_ids.size() == fatbins.size() && (relocatable || !object.host_linked);
    for (std::size_t n = 0; n < fatbins.size(); ++n) {
      const Size address =
          section.address + static_cast<Size>(fatbins[n].data() - section.bytes.data());
      const std::string_view file = files[{i, address}];
      if (relocatable && fatbins.size() > 1 && file == "prelink.stub") continue;
      // Objects that were joined into one keep their ids in the order of their fatbins.
      const std::string id = ids_match ? own_ids[n] : "";
      object.code.push_back({fatbins[n], relocatable, source_name_from(file, id), id});
    }
    if (object.file) object.file->release(section.bytes);
  }
  add_clangs_code(host, object);
  for (DeviceCode& code : object.code) {
    if (host.is_for_windows() && !code.source) code.source = windows_source_of(object, code);
  }
  add_embedded_code(host, object);
}

bool names_a_registration(std::string_view bytes) {
  return contains(bytes, whole_program_registration) || contains(bytes, relocatable_registration) ||
         contains(bytes, ".offloading.entry.");
}

bool registers_device_code(std::string_view bytes) {
  const HostFile file(bytes);
  const auto is_gcc_lto_table = [](const ElfSection& section) {
    return section.name.starts_with(".gnu.lto_.symtab") && names_a_registration(section.bytes);
  };
  if (std::ranges::any_of(file.sections(), is_gcc_lto_table)) return true;
  // Searching the names first spares most host objects the reading of their symbols.
  return names_a_registration(file.symbol_names()) &&
         std::ranges::any_of(file.symbols(), [](const ElfSymbol& symbol) {
           return symbol.section == 0 && (symbol.name.starts_with(whole_program_registration) ||
                                          symbol.name.starts_with(relocatable_registration));
         });
}

Words needed_libraries(std::string_view bytes) {
  constexpr std::size_t row_size = 16;
  constexpr std::uint64_t needed_tag = 1;
  if (coff_kind(bytes) != CoffKind::none) return CoffFile(bytes).imported_libraries();
  const ElfFile file(bytes);
  const std::string_view rows = file.content(".dynamic");
  Words names;
  for (std::size_t at = 0; at + row_size <= rows.size(); at += row_size) {
    if (load<std::uint64_t>(rows, at, "a dynamic entry") != needed_tag) continue;
    names.emplace_back(
        string_at(file.content(".dynstr"), load<std::uint64_t>(rows, at + 8, "a dynamic entry")));
  }
  return names;
}

HostSymbols read_host_symbols(std::string_view bytes) {
  HostSymbols symbols;
  if (!is_host_file(bytes)) return symbols;
  for (const ElfSymbol& symbol : HostFile(bytes).symbols()) {
    if (symbol.name.empty() || symbol.type == elf::file_symbol) continue;
    (symbol.section == 0 ? symbols.needed : symbols.defined).push_back(symbol.name);
    if (symbol.section != 0 && symbol.binding != elf::local_binding) {
      symbols.exported.push_back(symbol.name);
    }
  }
  return symbols;
}

}  // namespace cuda_budget
