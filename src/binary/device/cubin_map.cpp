// cubin.cpp lists the sections of a cubin. Here they are walked in file order. Most belong to one
// function as a whole. The tables that all functions share are cut into one run for each owner.
//
// From sm_100 on, a `.nv.merc.` twin may share its bytes with its original. They count once.
#include <algorithm>
#include <unordered_map>

#include "binary/bytes.hpp"
#include "binary/device/cubin.hpp"
#include "binary/device/image_map.hpp"
#include "binary/host/elf_file.hpp"

namespace cuda_budget {
namespace {

constexpr std::string_view twin_prefix = ".nv.merc";
constexpr std::string_view code_prefix = ".text.";
constexpr std::string_view capmerc_prefix = ".nv.capmerc.text.";
constexpr Size section_row = 64;
constexpr Size symbol_row = 24;
constexpr unsigned kernel_flag = 0x10;  // In `st_other`, it is set for a kernel.

/// `.nv.merc.debug_line` gives `.debug_line`.
std::string_view original_name(std::string_view name) {
  return name.starts_with(twin_prefix) ? name.substr(twin_prefix.size()) : name;
}

ByteKind kind_of(std::string_view name) {
  if (name.starts_with(code_prefix)) return ByteKind::machine_code;
  if (name.starts_with(".nv.capmerc")) return ByteKind::capmerc;
  name = original_name(name);
  if (name.starts_with(".nv.constant")) return ByteKind::constants;
  if (name == ".nv.global.init") return ByteKind::data;
  if (name.starts_with(".symtab") || name == ".strtab" || name == ".shstrtab") {
    return ByteKind::symbols;
  }
  if (name.starts_with(".rel")) name.remove_prefix(name.starts_with(".rela") ? 5 : 4);
  return name.starts_with(".debug") || name.starts_with(".nv_debug") ? ByteKind::debug
                                                                     : ByteKind::attributes;
}

/// Every cubin has `.debug_frame`, whatever its options were.
bool is_line_info(std::string_view name) {
  return kind_of(name) == ByteKind::debug && !name.ends_with("debug_frame");
}

/// From `start` on, the bytes of a table are this owner's.
struct Run {
  Size start = 0;
  Index owner = no_owner;
  bool line_info = false;
};

class CubinMapper {
 public:
  explicit CubinMapper(std::string_view bytes)
      : bytes_(bytes),
        elf_(bytes),
        symbols_(elf_.symbols()),
        section_owners_(sections().size(), no_owner) {}

  ImageMap map() && {
    const Image header = read_cubin_header(elf_);
    map_.toolkit = header.toolkit;
    map_.from_nvlink = header.from_nvlink;
    map_.has_debug_info = !elf_.content(".debug_info").empty();
    find_functions();
    find_variables();
    find_line_table_runs();
    std::vector<std::pair<Size, std::size_t>> places;
    for (std::size_t i = 0; i < sections().size(); ++i) {
      if (!sections()[i].bytes.empty())
        places.emplace_back(offset_in(bytes_, sections()[i].bytes), i);
    }
    const std::size_t section_table = sections().size();
    places.emplace_back(load<std::uint64_t>(bytes_, 0x28, "the ELF header"), section_table);
    std::ranges::sort(places);
    add_span(section_row, {});  // The ELF header is as long as a section's.
    for (const auto& [offset, i] : places) {
      if (i == section_table) {
        add_table(offset, sections().size() * section_row, {}, section_header_runs());
      } else {
        add_section(offset, i);
      }
    }
    add_span(bytes_.size(), {});
    return std::move(map_);
  }

 private:
  [[nodiscard]] const std::vector<ElfSection>& sections() const { return elf_.sections(); }

  Index add_owner(const ByteOwner& owner) {
    const auto index = static_cast<Index>(map_.owners.size());
    map_.owners.push_back(owner);
    owners_.try_emplace(owner.mangled, index);
    return index;
  }

  [[nodiscard]] Index owner_named(std::string_view mangled) const {
    const auto found = owners_.find(mangled);
    return found == owners_.end() ? no_owner : found->second;
  }

  [[nodiscard]] Index owner_of_section(std::size_t index) const {
    return index < section_owners_.size() ? section_owners_[index] : no_owner;
  }

  void find_functions() {
    for (std::size_t i = 0; i < sections().size(); ++i) {
      const ElfSection& section = sections()[i];
      if (!section.name.starts_with(code_prefix)) continue;
      section_owners_[i] =
          add_owner({section.name.substr(code_prefix.size()), OwnerKind::function, section.bytes});
    }
    for (const ElfSymbol& symbol : symbols_) {
      const Index owner = owner_of_section(symbol.section);
      if (owner != no_owner && symbol.type == elf::function_symbol &&
          (symbol.other & kernel_flag) != 0) {
        map_.owners[owner].kind = OwnerKind::kernel;
      }
    }
    for (std::size_t i = 0; i < sections().size(); ++i) {
      if (const std::string_view name = sections()[i].name; name.starts_with(capmerc_prefix)) {
        section_owners_[i] = owner_named(name.substr(capmerc_prefix.size()));
      }
    }
    // The rest name their function's section. A relocation section may name one of those in turn.
    for (const std::string_view prefix : {".nv.", ".rel"}) {
      for (std::size_t i = 0; i < sections().size(); ++i) {
        const ElfSection& section = sections()[i];
        if (original_name(section.name).starts_with(prefix) &&
            !section.name.starts_with(capmerc_prefix)) {
          section_owners_[i] = owner_of_section(section.info);
        }
      }
    }
  }

  void find_variables() {
    std::vector<const ElfSymbol*> variables;
    for (const ElfSymbol& symbol : symbols_) {
      if (symbol.size == 0 || symbol.section >= sections().size()) continue;
      const std::string_view section = sections()[symbol.section].name;
      if (section == ".nv.constant3" || section == ".nv.global.init") variables.push_back(&symbol);
    }
    std::ranges::stable_sort(variables, {}, &ElfSymbol::value);
    for (const ElfSymbol* symbol : variables) {
      std::vector<Run>& runs = runs_[symbol->section];
      if (!runs.empty() && symbol->value < runs.back().start) continue;  // It is an alias.
      const std::string_view value =
          slice(sections()[symbol->section].bytes, symbol->value, symbol->size, "a variable");
      runs.push_back({symbol->value, add_owner({symbol->name, OwnerKind::variable, value})});
      runs.push_back({symbol->value + symbol->size, no_owner});
    }
  }

  /// Each function's part of a line or frame table starts with a relocation of its address.
  void find_line_table_runs() {
    const bool has_twins = elf_.find(".nv.merc.debug_line") != nullptr;
    const auto twin_symbols =
        has_twins ? elf_.symbols(".nv.merc.symtab") : std::vector<ElfSymbol>{};
    Size allowance = bytes_.size();  // Sections may overlap, so their sizes do not bound the work.
    for (ElfSection section : sections()) {
      const std::string_view name = original_name(section.name);
      if (!name.starts_with(".rel") || section.bytes.size() > allowance ||
          !(name.ends_with(".debug_line") || name.ends_with(".nv_debug_line_sass") ||
            name.ends_with(".debug_frame"))) {
        continue;
      }
      allowance -= section.bytes.size();
      const auto& symbols = name == section.name ? symbols_ : twin_symbols;
      if (name.starts_with(".rela")) section.type = elf::relocations_with_addends;
      for (const ElfRelocation& row : relocations(section)) {
        const Index owner =
            row.symbol < symbols.size() ? owner_of_section(symbols[row.symbol].section) : no_owner;
        if (owner != no_owner) runs_[section.info].push_back({row.offset, owner});
      }
    }
    for (auto& [section, runs] : runs_) std::ranges::stable_sort(runs, {}, &Run::start);
  }

  [[nodiscard]] std::vector<Run> section_header_runs() const {
    std::vector<Run> runs(sections().size());
    for (std::size_t i = 0; i < runs.size(); ++i) {
      runs[i] = {i * section_row, section_owners_[i],
                 section_owners_[i] == no_owner && is_line_info(sections()[i].name)};
    }
    return runs;
  }

  [[nodiscard]] std::vector<Run> symbol_runs() const {
    std::vector<Run> runs(symbols_.size());
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const Index owner = owner_of_section(symbols_[i].section);
      runs[i] = {i * symbol_row, owner != no_owner ? owner : owner_named(symbols_[i].name)};
    }
    return runs;
  }

  /// The string tables hold `F`, `.nv.info.F` and `$F$callee`, and many of those are never used.
  [[nodiscard]] std::vector<Run> name_runs(std::string_view table) const {
    std::vector<Run> runs;
    for (std::size_t at = 0; at < table.size();) {
      const std::string_view text = table.substr(at, table.find('\0', at) - at);
      std::string_view name = text;
      if (text.starts_with('$')) name = text.substr(1, text.find('$', 1) - 1);
      // Names are long and their dots come early, so this is quicker than a search from the end.
      for (auto dot = name.find('.'); dot != std::string_view::npos; dot = name.find('.')) {
        name.remove_prefix(dot + 1);
      }
      const Index owner = owner_named(name);
      runs.push_back({at, owner, owner == no_owner && is_line_info(text)});
      at += text.size() + 1;
    }
    return runs;
  }

  [[nodiscard]] std::vector<Run> ptx_runs(std::string_view text) const {
    const ImageMap ptx = map_ptx(text, '\0');
    std::vector<Index> owners;
    for (const ByteOwner& owner : ptx.owners) owners.push_back(owner_named(owner.mangled));
    std::vector<Run> runs;
    Size at = 0;
    for (const Span& span : ptx.spans) {
      runs.push_back({at, span.owner == no_owner ? no_owner : owners[span.owner]});
      at += span.size;
    }
    return runs;
  }

  void add_section(Size offset, std::size_t index) {
    const ElfSection& section = sections()[index];
    if (offset < mapped_) {
      add_span(offset + section.bytes.size(), {0, kind_of(section.name), section_owners_[index]});
      return;
    }
    const Span whole{0, kind_of(section.name), section_owners_[index], is_line_info(section.name)};
    std::vector<Run> runs;
    if (section.name == ".symtab") {
      runs = symbol_runs();
    } else if (section.name == ".strtab" || section.name == ".shstrtab") {
      runs = name_runs(section.bytes);
    } else if (section.name.starts_with(".nv_debug_ptx_txt")) {
      runs = ptx_runs(section.bytes);
    } else if (const auto found = runs_.find(index); found != runs_.end()) {
      runs = std::move(found->second);
    }
    add_table(offset, section.bytes.size(), whole, runs);
  }

  /// The padding that aligns a section counts as a header of the section's owner.
  void add_table(Size offset, Size size, const Span& whole, const std::vector<Run>& runs) {
    add_span(offset, {0, ByteKind::headers, whole.owner});
    Span current = whole;
    for (const Run& run : runs) {
      add_span(offset + std::min(run.start, size), current);
      current.owner = run.owner;
      current.line_info = whole.line_info || run.line_info;
    }
    add_span(offset + size, current);
  }

  /// Gives `span` all that is not yet mapped before `end`.
  void add_span(Size end, Span span) {
    end = std::min<Size>(end, bytes_.size());
    if (end <= mapped_) return;
    span.size = end - mapped_;
    mapped_ = end;
    map_.spans.push_back(span);
  }

  std::string_view bytes_;
  ElfFile elf_;
  std::vector<ElfSymbol> symbols_;
  std::vector<Index> section_owners_;
  std::unordered_map<std::string_view, Index> owners_;
  std::unordered_map<std::size_t, std::vector<Run>> runs_;  ///< They are listed by section.
  ImageMap map_;
  Size mapped_ = 0;
};

}  // namespace

ImageMap map_cubin(std::string_view cubin) {
  if (!is_cubin(cubin)) fail("damaged: its machine code is not a cubin");
  return CubinMapper(cubin).map();
}

}  // namespace cuda_budget
