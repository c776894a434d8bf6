// nvcc writes plain DWARF 2 with a handful of forms. Only linkage names and their lines are wanted,
// which does not justify linking libdw into a launcher that starts on every compile. Anything
// unexpected leaves the lines unknown.
#include "binary/device/debug_info.hpp"

#include <map>
#include <unordered_map>

#include "binary/device/dwarf_cursor.hpp"
#include "names/names.hpp"
#include "os/files.hpp"
#include "support/text.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

/// Reads an attribute's value. One that is not a number is skipped, and gives 0.
Size read_number(DwarfCursor& cursor, Size form) {
  static const std::map<Size, Size> fixed_widths = {{0x01, 8}, {0x05, 2}, {0x06, 4}, {0x07, 8},
                                                    {0x0b, 1}, {0x0c, 1}, {0x13, 4}};
  static const std::map<Size, Size> block_length_widths = {{0x03, 2}, {0x04, 4}, {0x0a, 1}};
  if (form == 0x0d || form == 0x0f) return cursor.leb128();
  if (fixed_widths.contains(form)) return cursor.fixed(fixed_widths.at(form));
  if (!block_length_widths.contains(form)) fail("unknown DWARF form {}", form);
  cursor.take(cursor.fixed(block_length_widths.at(form)));
  return 0;
}

struct DwarfAttribute {
  Size name;
  Size form;
};

std::map<Size, std::vector<DwarfAttribute>> read_abbreviations(std::string_view section) {
  std::map<Size, std::vector<DwarfAttribute>> table;
  DwarfCursor cursor(section);
  for (Size code = cursor.leb128(); code != 0; code = cursor.leb128()) {
    cursor.leb128();  // the tag
    cursor.fixed(1);  // whether it has children
    auto& attributes = table[code];
    for (Size name = cursor.leb128(), form = cursor.leb128(); name != 0;
         name = cursor.leb128(), form = cursor.leb128()) {
      attributes.push_back({name, form});
    }
  }
  return table;
}

/// The file table of `.debug_line`. Numbers start at 1.
Words read_file_names(std::string_view section) {
  constexpr std::size_t longest_path = 4096;
  DwarfCursor cursor(section);
  cursor.take(14);
  cursor.take(cursor.fixed(1) - 1);  // the lengths of the opcodes
  std::vector<std::string_view> folders(1);
  for (auto folder = cursor.text(); !folder.empty(); folder = cursor.text()) {
    folders.push_back(folder);
  }
  Words files(1);
  for (auto name = cursor.text(); !name.empty(); name = cursor.text()) {
    const Size folder = cursor.leb128();
    cursor.leb128();  // time
    cursor.leb128();  // size
    if (folder >= folders.size() || folders[folder].size() > longest_path) fail("a bad folder");
    files.push_back((Path(folders[folder]) / name).lexically_normal());
  }
  return files;
}

std::unordered_map<std::string_view, Location> read_lines(const ElfFile& cubin) {
  constexpr Size string_form = 0x08;
  constexpr Size linkage_name = 0x2007;
  constexpr Size decl_file = 0x3a;
  constexpr Size decl_line = 0x3b;
  std::unordered_map<std::string_view, Location> lines;
  DwarfCursor cursor(cubin.content(".debug_info"));
  const Size length = cursor.fixed(4);
  // A linked image has a unit for each input, and those are read from the inputs.
  if (length + 4 != cubin.content(".debug_info").size() || cursor.fixed(2) != 2) return lines;
  cursor.take(5);
  auto abbreviations = read_abbreviations(cubin.content(".debug_abbrev"));
  const Words files = read_file_names(cubin.content(".debug_line"));
  while (!cursor.done()) {
    std::string_view name;
    Size file = 0;
    Size line = 0;
    for (const DwarfAttribute& attribute : abbreviations[cursor.leb128()]) {
      if (attribute.form == string_form) {
        const std::string_view text = cursor.text();
        if (attribute.name == linkage_name) name = text;
      } else if (const Size value = read_number(cursor, attribute.form);
                 attribute.name == decl_file) {
        file = value;
      } else if (attribute.name == decl_line) {
        line = value;
      }
    }
    if (!name.empty() && file != 0 && file < files.size() && line != 0) {
      lines.try_emplace(split_static_name(name).name, Location{files[file], line});
    }
  }
  return lines;
}

}  // namespace

void add_declarations(const ElfFile& cubin, Image& image) {
  if (cubin.content(".debug_info").empty()) return;
  std::unordered_map<std::string_view, Location> lines;
  try {
    lines = read_lines(cubin);
  } catch (const Error& error) {
    trace("the debug information of a cubin gives no lines: {}", error.what());
    return;
  }
  const auto declare = [&](auto& entity) {
    const auto found = lines.find(split_static_name(entity.mangled).name);
    if (found != lines.end()) entity.declared_at = found->second;
  };
  for (Variable& variable : image.variables) declare(variable);
  for (Function& function : image.functions) declare(function);
}

}  // namespace cuda_budget
