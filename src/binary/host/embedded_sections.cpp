#include "binary/host/embedded_sections.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "binary/bytes.hpp"
#include "binary/embedded_code.hpp"
#include "names/names.hpp"

namespace cuda_budget {
namespace {

/// Code sections count too, since that is where an `.incbin` lands if it names no section.
bool may_hold_embedded_code(const ElfSection& section) {
  constexpr std::uint32_t program_bits = 1;
  constexpr std::size_t smallest_find = 80;
  static constexpr auto spoken_for = std::to_array<std::string_view>(
      {".nv_fatbin", "__nv_relfatbin", ".debug_", ".debug$", ".zdebug_", ".eh_frame",
       ".gcc_except_table", ".gnu.lto_", ".gnu.debuglto_", ".llvm"});
  const auto names_it = [&](std::string_view prefix) { return section.name.starts_with(prefix); };
  return section.type == program_bits && section.bytes.size() >= smallest_find &&
         std::ranges::none_of(spoken_for, names_it);
}

/// Microsoft's compiler writes the variable `gpu::image` as `?image@gpu@@3` and then its type.
std::string variable_name(std::string_view symbol) {
  const auto end = symbol.find("@@3");
  if (!symbol.starts_with('?') || end == std::string_view::npos) return readable(symbol).name;
  Words scopes;
  for (const std::string_view scope : split(symbol.substr(1, end - 1), '@')) {
    const bool is_plain =
        !scope.empty() && !is_digit(scope.front()) && std::ranges::all_of(scope, is_name_char);
    if (!is_plain) return std::string(symbol);
    scopes.emplace_back(scope);
  }
  std::ranges::reverse(scopes);
  return join(scopes, "::");
}

}  // namespace

void add_embedded_code(const HostFile& host, DeviceObject& object) {
  std::map<std::pair<std::size_t, Size>, std::size_t> finds_by_address;
  std::size_t scanned = 0;
  for (std::size_t i = 0; i < host.sections().size(); ++i) {
    const ElfSection& section = host.sections()[i];
    if (!may_hold_embedded_code(section)) continue;
    scanned += section.bytes.size();
    if (scanned > object.bytes.size()) fail("damaged: its sections overlap");
    for (const std::string_view code : find_embedded_code(section.bytes)) {
      finds_by_address[{i, section.address + offset_in(section.bytes, code)}] = object.code.size();
      DeviceCode& added = object.code.emplace_back();
      added.bytes = code;
      added.embedded_as = section.name;
    }
    constexpr std::size_t worth_releasing = std::size_t{1} << 20U;
    if (object.file && section.bytes.size() > worth_releasing) object.file->release(section.bytes);
  }
  if (finds_by_address.empty()) return;
  // Where several symbols name one place, the name must not depend on their order.
  std::map<std::size_t, std::string_view> names;
  for (const ElfSymbol& symbol : host.symbols()) {
    const auto find = finds_by_address.find({symbol.section, symbol.value});
    // A linker's `_binary_x_end` lies where the next file starts.
    const bool marks_an_end = symbol.size == 0 && symbol.name.ends_with("_end");
    if (find == finds_by_address.end() || symbol.name.empty() || marks_an_end) continue;
    std::string_view& name = names.try_emplace(find->second, symbol.name).first->second;
    name = std::max(name, symbol.name);
  }
  for (const auto& [place, name] : names) object.code[place].embedded_as = variable_name(name);
}

}  // namespace cuda_budget
