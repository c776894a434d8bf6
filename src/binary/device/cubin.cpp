// A cubin is an ELF file of GPU code. NVIDIA does not document it; what follows was measured on
// CUDA 12.0 to 13.2, and the tests hold it against cuobjdump, nvlink and a driver's answers.
//
//   .nv.constant3              the __constant__ bank
//   .nv.global, .global.init   __device__ data
//   .text.F                    a function; the sections below name it in their sh_info
//   .nv.shared.F               a kernel's shared memory
//   .nv.constant2.F            its literals
//   .nv.info, .nv.info.F       attribute records: see cubin_records.cpp
//   .rel[a].text.F             what F refers to; gone once the code is final
//   .nv.callgraph              calls, and functions whose address is taken
//
// From sm_100 on most of these have a `.nv.merc.` twin, so names are matched from their start.
#include "binary/device/cubin.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "binary/bytes.hpp"
#include "binary/device/cubin_records.hpp"
#include "binary/device/debug_info.hpp"
#include "binary/device/instruction_scans.hpp"
#include "binary/device/spill_marks.hpp"
#include "binary/device/stack_pointer.hpp"
#include "binary/host/elf_file.hpp"
#include "names/stable_names.hpp"
#include "support/text.hpp"

namespace cuda_budget {
namespace {

constexpr Index absent = ~Index{0};
constexpr unsigned kernel_bit = 0x10;
constexpr unsigned relocatable_data_type = 13;

Binding binding_of(const ElfSymbol& symbol) {
  if (symbol.binding == elf::local_binding) return Binding::local;
  return symbol.binding == elf::weak_binding ? Binding::weak : Binding::global;
}

void sort_unique(std::vector<Index>& indices) {
  std::ranges::sort(indices);
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
}

class CubinReader {
 public:
  explicit CubinReader(std::string_view bytes)
      : elf_(bytes),
        symbols_(elf_.symbols()),
        function_of_symbol_(symbols_.size(), absent),
        variable_of_symbol_(symbols_.size(), absent),
        function_of_section_(elf_.sections().size(), absent) {}

  Image read(bool digests_code) && {
    image_ = read_cubin_header(elf_);
    read_functions();
    for (std::size_t i = 0; digests_code && i < code_.size(); ++i) {
      image_.functions[i].code_digest =
          static_cast<std::uint32_t>(std::hash<std::string_view>{}(code_[i].bytes));
    }
    refuse_code_without_a_function();
    read_variables();
    for (const ElfSection& section : elf_.sections()) read_section(section);
    if (!image_.relocatable) forget_merged_frames();
    // Going by sections reads each once, however many symbols name it.
    for (const Index i : function_of_section_) {
      if (i == absent) continue;
      Function& function = image_.functions[i];
      const std::string_view code = code_[i].bytes;
      read_spills(image_, code_[i], function);
      function.uses_alloca = takes_stack_at_run_time(code, image_.arch);
      function.only_traps = function.kernel && only_traps(code, image_.arch);
      if (function.sets_registers) function.set_registers = register_counts_set_by(code);
      if (function.tensor_share > 0) function.tensor_columns = tensor_columns_in(code);
    }
    for (Function& function : image_.functions) {
      sort_unique(function.calls);
      sort_unique(function.variables);
    }

    image_.has_lines = elf_.find(".debug_line") != nullptr;
    add_declarations(elf_, image_);
    return std::move(image_);
  }

 private:
  [[nodiscard]] const ElfSection& section_of(const ElfSymbol& symbol) const {
    return elf_.sections()[symbol.section < elf_.sections().size() ? symbol.section : 0];
  }

  Function* function_at(const std::vector<Index>& table, std::uint64_t key) {
    return key < table.size() && table[key] != absent ? &image_.functions[table[key]] : nullptr;
  }

  MarkedCode& code_of(const Function& function) {
    return code_[static_cast<std::size_t>(&function - image_.functions.data())];
  }

  static bool is_embedded(const ElfSymbol& symbol) {
    return symbol.type == elf::function_symbol && symbol.name.starts_with('$') &&
           symbol.section != 0 && (symbol.other & kernel_bit) == 0 && symbol.name.rfind('$') > 0;
  }

  void read_functions() {
    image_.functions.reserve(static_cast<std::size_t>(
        std::ranges::count(symbols_, elf::function_symbol, &ElfSymbol::type)));
    for (std::size_t i = 0; i < symbols_.size(); ++i) {
      const ElfSymbol& symbol = symbols_[i];
      if (symbol.type != elf::function_symbol || is_embedded(symbol)) continue;
      function_of_symbol_[i] = static_cast<Index>(image_.functions.size());
      Function& function = image_.functions.emplace_back();
      function.mangled = symbol.name;
      function.binding = binding_of(symbol);
      function.kernel = (symbol.other & kernel_bit) != 0;
      const ElfSection& text = section_of(symbol);
      code_.emplace_back().bytes = text.bytes;
      function.defined = text.name.starts_with(".text");
      if (!function.defined) continue;
      if (function_of_section_[symbol.section] == absent || function.kernel) {
        function_of_section_[symbol.section] = function_of_symbol_[i];
      }
      // Records override these two, where there are any.
      if (text.info >> 24U != 0) function.registers = text.info >> 24U;
      function.barriers = (text.flags >> 20U) & 0x1fU;
      function.literals = 0;
      if (function_of_section_[symbol.section] == function_of_symbol_[i] && function.kernel)
        function.code_checksum = checksum_of_code(symbol.name, text.bytes);
      function.code = text.size;
      if (!image_.relocatable) function.shared = 0;
    }
    for (const ElfSymbol& symbol : symbols_) {
      Function* host = function_at(function_of_section_, symbol.section);
      if (host == nullptr || !is_embedded(symbol)) continue;
      // `$<kernel>$<callee>`, or `$__internal_0_$<helper>`.
      host->embedded.push_back({std::string(symbol.name.substr(symbol.name.find('$', 1) + 1)), {}});
      code_of(*host).embedded.push_back(
          {plausible_size(symbol.value), plausible_size(symbol.size)});
    }
  }

  /// A symbol table that has been wiped would otherwise read as a cubin with fewer kernels.
  void refuse_code_without_a_function() const {
    for (std::size_t i = 0; i < function_of_section_.size(); ++i) {
      const ElfSection& section = elf_.sections()[i];
      if (function_of_section_[i] == absent && section.name.starts_with(".text.") &&
          section.size > 0)
        fail("damaged: a section of its machine code has no symbol");
    }
  }

  [[nodiscard]] std::optional<Space> space_of(const ElfSymbol& symbol) const {
    const std::string_view section = section_of(symbol).name;
    if (section == ".nv.constant3") return Space::constant;
    if (section == ".nv.global.init") return Space::initialised;
    if (section == ".nv.global") return Space::zeroed;
    if (symbol.type != relocatable_data_type) return std::nullopt;
    const unsigned space_bits = symbol.other & 0xe0U;
    if (space_bits == 0x40) return Space::shared;
    if (symbol.section != 0) return std::nullopt;
    return space_bits == 0x80 ? Space::constant : Space::zeroed;
  }

  void read_variables() {
    for (std::size_t i = 0; i < symbols_.size(); ++i) {
      const ElfSymbol& symbol = symbols_[i];
      if (symbol.type != elf::data_symbol && symbol.type != relocatable_data_type) continue;
      const auto space = space_of(symbol);
      if (!space) continue;
      const ElfSection& section = section_of(symbol);
      variable_of_symbol_[i] = static_cast<Index>(image_.variables.size());
      Variable& variable = image_.variables.emplace_back();
      variable.mangled = symbol.name;
      variable.space = *space;
      variable.binding = binding_of(symbol);
      variable.defined = symbol.section != 0;
      variable.size = plausible_size(symbol.size);
      if (image_.relocatable && space == Space::shared) {
        // nvlink places these, so the value is an alignment, as for a common symbol.
        variable.align = std::max<Size>(plausible_size(symbol.value), 1);
      } else {
        variable.offset = plausible_size(symbol.value);
        if (variable.offset < section.bytes.size())
          variable.folder_bytes =
              bytes_of_folders_in(section.bytes.substr(variable.offset, variable.size));
        // Not stored. A C++ type's alignment divides its size, and PTX corrects this guess.
        variable.align =
            Size{1} << std::countr_zero(variable.offset | variable.size | section.align);
      }
      if (Function* owner = function_at(function_of_section_, section.info);
          owner != nullptr && section.name.starts_with(".nv.shared.")) {
        owner->variables.push_back(variable_of_symbol_[i]);
      }
    }
  }

  void read_section(const ElfSection& section) {
    const std::string_view name = section.name;
    if (name == ".nv.constant3") image_.constant = {section.size, section.align};
    if (name == ".nv.global.init") image_.initialised = {section.size, section.align};
    if (name == ".nv.global") image_.zeroed = {section.size, section.align};
    if (name == ".nv.callgraph") read_call_graph(section.bytes);
    if (name == ".nv.info") {
      read_module_records(section.bytes,
                          [&](auto i) { return function_at(function_of_symbol_, i); });
    }
    const bool relocates =
        section.type == elf::plain_relocations || section.type == elf::relocations_with_addends;
    if (relocates && (name.ends_with(".nv.global.init") || name.ends_with(".nv.constant3")))
      read_data_references(section);
    if (Function* function = function_at(function_of_section_, section.info))
      read_section_of(*function, section);
  }

  void read_section_of(Function& function, const ElfSection& section) {
    const std::string_view name = section.name;
    if (name.starts_with(".nv.info.")) {
      read_function_records(section.bytes, function, code_of(function).marks);
    } else if (name.starts_with(".nv.constant2.")) {
      function.literals = section.size;
    } else if (name.starts_with(".nv.shared.")) {
      read_shared(section, function);
    } else if (image_.relocatable &&
               (name.starts_with(".rel.text.") || name.starts_with(".rela.text."))) {
      for (const ElfRelocation& row : relocations(section)) {
        if (row.symbol < symbols_.size() && variable_of_symbol_[row.symbol] != absent) {
          function.variables.push_back(variable_of_symbol_[row.symbol]);
        }
      }
    }
  }

  void read_shared(const ElfSection& section, Function& function) {
    // Final code for sm_90 and later counts in 1 KiB that the driver does not call the kernel's.
    const Size reserved = image_.arch.number >= 90 ? 1024 : 0;
    if (image_.relocatable) {
      add_unnamed_shared(section, function);
    } else {
      function.shared = section.size >= reserved ? section.size - reserved : section.size;
    }
  }

  // Kernels that were not written in CUDA C++, as in cuBLAS, have the section but no symbols in it.
  void add_unnamed_shared(const ElfSection& section, Function& function) {
    const auto is_shared = [&](Index i) { return image_.variables[i].space == Space::shared; };
    if (section.size == 0 || std::ranges::any_of(function.variables, is_shared)) return;
    function.variables.push_back(static_cast<Index>(image_.variables.size()));
    Variable& variable = image_.variables.emplace_back();
    variable.mangled = "(unnamed)";
    variable.space = Space::shared;
    variable.binding = Binding::local;
    variable.size = section.size;
  }

  void read_data_references(const ElfSection& section) {
    std::map<Size, Size> vtable_ends;
    for (const ElfSymbol& symbol : symbols_) {
      if (symbol.section == section.info && contains(symbol.name, "_ZTV")) {
        vtable_ends[symbol.value] = symbol.value + symbol.size;
      }
    }
    for (const ElfRelocation& row : relocations(section)) {
      if (row.symbol < symbols_.size() && variable_of_symbol_[row.symbol] != absent) {
        image_.variables[variable_of_symbol_[row.symbol]].held_by_data = true;
      }
      const auto after = vtable_ends.upper_bound(row.offset);
      Function* function = function_at(function_of_symbol_, row.symbol);
      if (function != nullptr && after != vtable_ends.begin() &&
          row.offset < std::prev(after)->second) {
        function->in_vtable = true;
      }
    }
  }

  // Rows of two i32, in parts that each start with a row (0, -n).
  void read_call_graph(std::string_view rows) {
    enum Part : std::int8_t { calls = -1, address_taken = -2, calls_indirectly = -3 };
    const std::string_view prototypes = elf_.content(".strtab");
    std::int32_t part = 0;
    for (std::size_t at = 0; at + 8 <= rows.size(); at += 8) {
      const auto symbol = load<std::uint32_t>(rows, at, "the call graph");
      const auto value = load<std::uint32_t>(rows, at + 4, "the call graph");
      if (symbol == 0) part = static_cast<std::int32_t>(value);
      Function* function = function_at(function_of_symbol_, symbol);
      if (symbol == 0 || function == nullptr) continue;
      if (part == calls && function_at(function_of_symbol_, value) != nullptr) {
        function->calls.push_back(function_of_symbol_[value]);
      } else if (part == address_taken) {
        function->prototype = prototype_at(prototypes, value);
      } else if (part == calls_indirectly) {
        function->indirect_calls.push_back(prototype_at(prototypes, value));
      }
    }
  }

  static std::string prototype_at(std::string_view table, std::uint32_t offset) {
    constexpr std::size_t longest = 1024;
    return offset < table.size() ? std::string(string_at(table.substr(offset, longest), 0)) : "";
  }

  // The frame record of a kernel with embedded callees is not its own frame.
  void forget_merged_frames() {
    for (Function& function : image_.functions) {
      if (!function.embedded.empty()) function.frame.reset();
    }
  }

  ElfFile elf_;
  std::vector<ElfSymbol> symbols_;
  std::vector<Index> function_of_symbol_;
  std::vector<Index> variable_of_symbol_;
  std::vector<Index> function_of_section_;
  std::vector<MarkedCode> code_;  ///< There is one for each function.
  Image image_;
};

}  // namespace

Image read_cubin_header(const ElfFile& elf) {
  Image image;
  constexpr unsigned abi_7 = 0x33;  // CUDA 12 up to sm_90
  constexpr unsigned abi_8 = 0x41;
  if (elf.os_abi() == abi_7) {
    image.arch = {elf.flags() & 0xffU, (elf.flags() & 0x800U) != 0 ? 'a' : '\0'};
    image.toolkit = Version{elf.version() / 10, elf.version() % 10};
  } else if (elf.os_abi() == abi_8) {
    image.arch.number = (elf.flags() >> 8U) & 0xffU;
    const std::string_view tools = elf.content(".note.nv.tkinfo");
    image.toolkit = Version::parse(between(tools, "release ", ",").value_or(""));
    image.from_nvlink = contains(tools, std::string_view("\0nvlink\0", 8));
    if (contains(tools, formatted("-arch sm_{}a ", image.arch.number))) {
      image.arch.suffix = 'a';
    }
    if (contains(tools, formatted("-arch sm_{}f ", image.arch.number))) {
      image.arch.suffix = 'f';
    }
  } else {
    fail("cubin ABI {:#x} is unknown to this release of CudaBudget", elf.os_abi());
  }
  image.relocatable = elf.relocatable();
  image.extensible = elf.extensible();
  return image;
}

Image read_cubin(std::string_view bytes, bool digests_code) {
  if (!is_cubin(bytes)) fail("damaged: its machine code is not a cubin");
  return CubinReader(bytes).read(digests_code);
}

}  // namespace cuda_budget
