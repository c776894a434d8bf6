// `.debug_line` holds DWARF 2 line programs, with one sequence of rows for each function. A
// relocation of a sequence's first address tells which function it describes.
//
// NVIDIA adds two extended opcodes for inlined code. 0x90 gives the number of the earlier row that
// is the call site, and the offset of the inlined function's name in `.debug_str`. 0x91 gives the
// name alone. `nvdisasm -gi` prints the same lines, but it takes another run, gives no names, and
// misses a change of call site that leaves the innermost line the same.
#include <algorithm>
#include <map>

#include "binary/device/dwarf_cursor.hpp"
#include "binary/device/function_code.hpp"
#include "names/names.hpp"
#include "names/short_names.hpp"
#include "os/files.hpp"
#include "support/limits.hpp"

namespace cuda_budget {
namespace {

struct LineHeader {
  Size address_step = 1;
  Size line_base = 0;
  Size line_range = 1;
  std::string_view operand_counts;  ///< One for each standard opcode.
  Words files{1};                   ///< Their numbers start at 1.
  Size names_base = 0;              ///< Where this program's names start in `.debug_str`.
};

LineHeader read_line_header(DwarfCursor cursor) {
  constexpr std::size_t longest_path = 4096;
  LineHeader header;
  header.address_step = cursor.fixed(1);
  cursor.take(1);  // This says whether rows start statements.
  const Size line_base = cursor.fixed(1);
  header.line_base = line_base < 0x80 ? line_base : line_base - 0x100;
  header.line_range = std::max<Size>(cursor.fixed(1), 1);
  header.operand_counts = cursor.take(cursor.fixed(1) - 1);
  std::vector<std::string_view> folders(1);
  for (auto folder = cursor.text(); !folder.empty(); folder = cursor.text()) {
    folders.push_back(folder);
  }
  for (auto name = cursor.text(); !name.empty(); name = cursor.text()) {
    const Size folder = cursor.leb128();
    cursor.leb128();  // The file's time.
    cursor.leb128();  // The file's size.
    if (folder >= folders.size() || folders[folder].size() + name.size() > longest_path) {
      fail("damaged: a line table names a bad file");
    }
    header.files.push_back(noted_path(folders[folder], name));
  }
  if (cursor.left() >= 4) header.names_base = cursor.fixed(4);
  return header;
}

/// Runs one line program, and keeps the rows of the sequences that start at `starts`.
class LineProgram {
 public:
  /// `starts` maps the offset of a sequence's address in the section to the address. `end` is the
  /// offset at which the program ends.
  LineProgram(LineHeader header, std::string_view names, const std::map<Size, Size>& starts,
              Size end)
      : header_(std::move(header)), names_(names), starts_(&starts), end_(end) {}

  void run(DwarfCursor cursor, std::vector<LineEntry>& entries) {
    while (!cursor.done()) {
      const Size opcode = cursor.fixed(1);
      if (opcode == 0) {
        const Size length = cursor.leb128();
        const Size offset = end_ - cursor.left();
        extended(DwarfCursor(cursor.take(length)), offset + 1, entries);
      } else if (opcode > header_.operand_counts.size()) {
        const Size steps = opcode - header_.operand_counts.size() - 1;
        row_.address += steps / header_.line_range * header_.address_step;
        row_.line += header_.line_base + steps % header_.line_range;
        rows_.push_back(row_);
      } else {
        standard(opcode, cursor);
      }
    }
  }

 private:
  struct Row {
    Size address = 0;
    Size file = 1;
    Size line = 1;
    Size call_site = 0;  ///< A row's number in the sequence, from 1. It is 0 outside inlined code.
    Size name = 0;
  };

  void standard(Size opcode, DwarfCursor& cursor) {
    if (opcode == 1) {
      rows_.push_back(row_);
    } else if (opcode == 2) {
      row_.address += cursor.leb128() * header_.address_step;
    } else if (opcode == 3) {
      row_.line += cursor.signed_leb128();
    } else if (opcode == 4) {
      row_.file = cursor.leb128();
    } else if (opcode == 8) {
      row_.address +=
          (254 - header_.operand_counts.size()) / header_.line_range * header_.address_step;
    } else if (opcode == 9) {
      row_.address += cursor.fixed(2);
    } else {
      const auto operands = static_cast<unsigned char>(header_.operand_counts[opcode - 1]);
      for (unsigned i = 0; i < operands; ++i) cursor.leb128();
    }
  }

  void extended(DwarfCursor cursor, Size operand_offset, std::vector<LineEntry>& entries) {
    const Size opcode = cursor.fixed(1);
    if (opcode == 1) {
      if (wanted_) add_sequence(entries);
      rows_.clear();
      row_ = {};
      wanted_ = false;
    } else if (opcode == 2) {
      const auto start = starts_->find(operand_offset);
      wanted_ = start != starts_->end();
      row_.address = wanted_ ? start->second : 0;
    } else if (opcode == 0x90) {
      row_.call_site = cursor.leb128();
      row_.name = cursor.leb128();
    } else if (opcode == 0x91) {
      row_.name = cursor.leb128();
    }
  }

  const std::string& name_at(Size offset) {
    const auto [name, is_new] = readable_names_.try_emplace(offset);
    if (is_new && header_.names_base + offset < names_.size()) {
      name->second = cut_to(readable(string_at(names_, header_.names_base + offset)).name, 400);
    }
    return name->second;
  }

  SourceChain chain_from(std::size_t index) {
    SourceChain chain;
    for (std::size_t depth = 0; depth < limits::inlining_depth; ++depth) {
      const Row& row = rows_[index];
      const bool inlined = row.call_site != 0 && row.call_site <= index;
      if (row.file < header_.files.size() && row.line != 0) {
        chain.push_back({{header_.files[row.file], static_cast<unsigned>(row.line)},
                         inlined ? name_at(row.name) : ""});
      }
      if (!inlined) break;
      index = row.call_site - 1;
    }
    return chain;
  }

  /// Of the rows at one address, the last describes the instruction. The others are its call sites.
  void add_sequence(std::vector<LineEntry>& entries) {
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (i + 1 < rows_.size() && rows_[i + 1].address == rows_[i].address) continue;
      entries.push_back({rows_[i].address, chain_from(i)});
    }
    entries.push_back({row_.address, {}});
  }

  LineHeader header_;
  std::string_view names_;
  const std::map<Size, Size>* starts_;
  Size end_;
  Row row_;
  bool wanted_ = false;
  std::vector<Row> rows_;
  std::map<Size, std::string> readable_names_;
};

}  // namespace

std::vector<LineEntry> read_line_table(const ElfFile& cubin, const FunctionCode& function) {
  const std::vector<ElfSymbol> symbols = cubin.symbols();
  std::map<Size, Size> starts;
  for (const std::string_view name : {".rel.debug_line", ".rela.debug_line"}) {
    const ElfSection* section = cubin.find(name);
    if (section == nullptr) continue;
    for (const ElfRelocation& relocation : relocations(*section)) {
      if (relocation.symbol < symbols.size() &&
          symbols[relocation.symbol].section == function.section) {
        starts[relocation.offset] = symbols[relocation.symbol].value;
      }
    }
  }

  std::vector<LineEntry> entries;
  const std::string_view section = cubin.content(".debug_line");
  for (DwarfCursor programs(section); !programs.done() && !starts.empty();) {
    const Size begin = section.size() - programs.left();
    DwarfCursor program(programs.take(programs.fixed(4)));
    const Size end = section.size() - programs.left();
    if (starts.lower_bound(begin) == starts.lower_bound(end)) continue;
    program.take(2);  // The DWARF version.
    LineHeader header = read_line_header(DwarfCursor(program.take(program.fixed(4))));
    LineProgram(std::move(header), cubin.content(".debug_str"), starts, end).run(program, entries);
  }
  // The end of one sequence can be the start of the next, which must then come after it.
  std::ranges::stable_sort(entries, {}, [](const LineEntry& entry) {
    return std::pair(entry.address, !entry.chain.empty());
  });
  return entries;
}

}  // namespace cuda_budget
