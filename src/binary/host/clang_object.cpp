// Clang has two ways of building CUDA code. Whole programs, and relocatable code from the old
// driver, have fatbins in nvcc's sections. A local symbol marks the record that points at each.
//
// The new driver, which OpenMP uses too, keeps relocatable code in `.llvm.offloading` and lists its
// kernels and variables in a section of entries. Only Clang's own linker takes that code. It leaves
// one fatbin for CUDA, or a linked `.llvm.offloading` for OpenMP. Any other linker discards the
// code without a word, and keeps the entries.
#include "binary/host/clang_object.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "binary/bytes.hpp"
#include "binary/device/fatbin.hpp"
#include "binary/device/offload.hpp"
#include "binary/host/elf_pointers.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

constexpr std::string_view offload_section = ".llvm.offloading";

/// Each file's local symbols follow its file symbol.
void name_clang_fatbins(const ElfFile& elf, DeviceObject& object) {
  constexpr std::string_view wrapper = "__cuda_fatbin_wrapper";
  constexpr std::uint64_t pointer_in_wrapper = 8;
  const ElfSection* wrappers = elf.find(".nvFatBinSegment");
  if (wrappers == nullptr || !contains(elf.content(".strtab"), wrapper)) return;
  std::map<const char*, DeviceCode*> fatbins;
  for (DeviceCode& code : object.code) fatbins[code.bytes.data()] = &code;
  const ElfPointers pointers(elf, *wrappers);
  std::string_view file;
  for (const ElfSymbol& symbol : elf.symbols()) {
    if (symbol.type == elf::file_symbol) file = symbol.name;
    const std::uint64_t offset = symbol.value - wrappers->address;
    if (!symbol.name.starts_with(wrapper) || offset >= wrappers->bytes.size()) continue;
    const auto found = fatbins.find(pointers.target_of(offset + pointer_in_wrapper).data());
    if (found == fatbins.end()) continue;
    found->second->compiler = Compiler::clang;
    // Host link-time optimisation joins all files into one that is named like an object.
    if (!file.empty() && !file.ends_with(".o"))
      found->second->source = Location{Path(file).filename().string()};
  }
}

/// A stripped file has no wrappers to show it. But nvcc gives each unit an id, and Clang gives one
/// only to relocatable code, in a form of its own.
bool is_all_from_clang(const ElfFile& elf, const DeviceObject& object) {
  if (elf.find("__nv_module_id") == nullptr)
    return contains(elf.content(".comment"), "clang version");
  return !object.linked_module_ids.empty() &&
         std::ranges::all_of(object.linked_module_ids,
                             [](const std::string& id) { return id.starts_with("__nv_"); });
}

struct OffloadEntry {
  std::string_view name;
  bool is_kernel = false;
  bool is_openmp = false;
};

/// The places of an entry's fields. Since Clang 20 all languages share a section, and an entry says
/// whose it is.
struct EntryLayout {
  std::string_view section;
  std::uint64_t row;
  std::uint64_t name;
  std::uint64_t size;
  std::uint64_t flags;
  std::optional<std::uint16_t> language;
};
constexpr std::uint16_t openmp_language = 1;
constexpr std::uint16_t cuda_language = 2;
constexpr auto entry_layouts = std::to_array<EntryLayout>({
    {"cuda_offloading_entries", 32, 8, 16, 24, cuda_language},
    {"omp_offloading_entries", 32, 8, 16, 24, openmp_language},
    {"llvm_offload_entries", 56, 24, 32, 12, std::nullopt},
});

std::vector<OffloadEntry> offload_entries(const ElfFile& elf) {
  constexpr std::string_view field = "an offload entry";
  constexpr std::uint64_t language_field = 10;
  std::vector<OffloadEntry> entries;
  for (const EntryLayout& layout : entry_layouts) {
    const ElfSection* section = elf.find(layout.section);
    if (section == nullptr) continue;
    const std::string_view rows = section->bytes;
    const ElfPointers pointers(elf, *section);
    for (std::uint64_t at = 0; at + layout.row <= rows.size(); at += layout.row) {
      const auto language =
          layout.language.value_or(load<std::uint16_t>(rows, at + language_field, field));
      const std::string_view text = pointers.target_of(at + layout.name);
      if (text.empty() || (language != cuda_language && language != openmp_language)) continue;
      const bool is_kernel = load<std::uint64_t>(rows, at + layout.size, field) == 0 &&
                             load<std::uint32_t>(rows, at + layout.flags, field) == 0;
      entries.push_back({string_at(text, 0), is_kernel, language == openmp_language});
    }
  }
  return entries;
}

/// Returns those of `wanted` that the fatbin's machine code has a symbol for.
std::set<std::string_view> names_held_by(const DeviceCode& code,
                                         const std::set<std::string_view>& wanted) {
  std::set<std::string_view> held;
  Unpacker unpacker;
  for (const FatbinEntry& entry : read_fatbin(code.bytes)) {
    if (entry.code != Code::machine) continue;
    for (const ElfSymbol& symbol : ElfFile(unpacker.unpack(entry)).symbols()) {
      if (const auto found = wanted.find(symbol.name); found != wanted.end()) held.insert(*found);
    }
  }
  return held;
}

/// Marks the fatbin that holds most of the CUDA entries, and returns the names that it holds.
std::set<std::string_view> identify_link_result(const std::vector<OffloadEntry>& entries,
                                                DeviceObject& object) {
  std::set<std::string_view> wanted;
  for (const OffloadEntry& entry : entries) {
    if (!entry.is_openmp) wanted.insert(entry.name);
  }
  DeviceCode* result = nullptr;
  std::set<std::string_view> most;
  for (DeviceCode& code : object.code) {
    if (wanted.empty() || code.source || code.relocatable || !is_fatbin(code.bytes)) continue;
    if (auto held = names_held_by(code, wanted); held.size() > most.size()) {
      most = std::move(held);
      result = &code;
    }
  }
  if (result != nullptr) {
    result->compiler = Compiler::clang;
    result->from_offload_link = true;
  }
  return most;
}

void follow_offload_entries(const ElfFile& elf, DeviceObject& object) {
  const std::vector<OffloadEntry> entries = offload_entries(elf);
  const std::set<std::string_view> linked = identify_link_result(entries, object);
  // OpenMP's code may be for any kind of device, so it is enough that there is some.
  const bool has_openmp_code = elf.find(offload_section) != nullptr;
  for (const OffloadEntry& entry : entries) {
    if (entry.is_kernel && !(entry.is_openmp ? has_openmp_code : linked.contains(entry.name)))
      object.lost_kernels.emplace_back(entry.name);
  }
}

}  // namespace

std::vector<DeviceCode> code_of_offload_section(std::string_view section, bool is_linked) {
  std::vector<DeviceCode> units;
  for (const std::string_view unit : split_offload_units(section)) {
    DeviceCode& code = units.emplace_back();
    code.bytes = unit;
    code.relocatable = !is_linked;
    code.compiler = Compiler::clang;
    code.from_offload_link = is_linked;
  }
  return units;
}

void add_what_clang_left(const ElfFile& elf, DeviceObject& object) {
  name_clang_fatbins(elf, object);
  if (is_all_from_clang(elf, object)) {
    for (DeviceCode& code : object.code) code.compiler = Compiler::clang;
  }

  std::vector<DeviceCode> offloaded =
      code_of_offload_section(elf.content(offload_section), object.host_linked);
  if (offloaded.size() == 1 && !object.host_linked) {
    const std::vector<ElfSymbol> symbols = elf.symbols();
    const auto file = std::ranges::find(symbols, elf::file_symbol, &ElfSymbol::type);
    if (file != symbols.end())
      offloaded.front().source = Location{Path(file->name).filename().string()};
  }
  append(object.code, std::move(offloaded));
  if (object.host_linked) follow_offload_entries(elf, object);
}

}  // namespace cuda_budget
