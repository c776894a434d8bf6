#include "probe/host_code.hpp"

#include <algorithm>

#include "binary/content.hpp"
#include "binary/device_file.hpp"
#include "binary/host/host_file.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

/// The toolkit's libraries define or call these functions, but never for the user's code.
bool comes_with_the_toolkit(const Path& file) {
  const std::string name = file.filename().string();
  const Path folder = file.parent_path();
  return (name.starts_with("libcu") || name.starts_with("libn")) &&
         (is_file(folder / "libcudadevrt.a") || is_file(folder.parent_path() / "libcudadevrt.a"));
}

void add_names(std::string_view names, HostCode& host) {
  const auto holds_any = [&](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return contains(names, part); });
  };
  host.may_use_variables |=
      holds_any({"ToSymbol", "FromSymbol", "cudaGetSymbol", "RegisterManagedVar"});
  host.may_look_up_names |= holds_any({"ModuleGetGlobal", "LibraryGetGlobal", "LibraryGetManaged"});
}

void add_unknown_code(HostCode& host) { host.may_use_variables = host.may_look_up_names = true; }

void add_object(std::string_view bytes, HostCode& host) {
  const HostFile file(bytes);
  const bool has_bytecode = std::ranges::any_of(file.sections(), [](const ElfSection& section) {
    return section.name.starts_with(".gnu.lto_");
  });
  // A stripped program holds the CUDA runtime under no names at all.
  const bool is_stripped = file.symbol_names().size() <= 4;  // COFF's table starts with its size.
  if (is_stripped && file.find(".nv_fatbin") != nullptr) add_unknown_code(host);
  // A Windows program names its imports in its sections.
  const bool has_imports = file.is_for_windows() && !file.relocatable();
  add_names(has_bytecode || has_imports ? bytes : file.symbol_names(), host);
  // Microsoft's compiler does not mangle a variable as device code does, so no name can be matched.
  host.may_look_up_names |= file.is_for_windows() && host.may_use_variables;
  add_names(file.content(".dynstr"), host);
  for (const std::string_view section : {".nvHRCE", ".nvHRCI", ".nvHRDE", ".nvHRDI"}) {
    for (const std::string_view glob : split(file.content(section), '\0')) {
      if (!glob.empty()) host.listed_variables.emplace_back(glob);
    }
  }
  if (!file.relocatable() || file.find("__nv_module_id") != nullptr) return;
  for (const ElfSymbol& symbol : file.symbols()) {
    if (symbol.section == 0 && !symbol.name.empty()) host.needed_symbols.emplace_back(symbol.name);
  }
}

void add_file(const Path& file, HostCode& host) {
  for (DeviceObject& object : open_unread_objects(file)) {
    if (is_host_file(object.bytes)) {
      add_object(object.bytes, host);
      continue;
    }
    find_content(object);
    if (object.content != Content::unreadable && object.code.empty()) {
      add_names(object.bytes, host);  // This may be a host compiler's bitcode.
    } else {
      add_unknown_code(host);  // The program that loads a bare cubin is not at hand.
    }
  }
}

}  // namespace

bool HostCode::may_use(const Module& module, const Symbol& variable) const {
  if (may_look_up_names) return true;
  if (!may_use_variables) return false;
  // Only nvcc lists the variables that host code names, and only for relocatable code.
  if (module.kind == ModuleKind::whole_program || module.compiler != Compiler::nvcc) return true;
  return is_among(variable.mangled, needed_symbols) ||
         std::ranges::any_of(listed_variables, [&](const std::string& glob) {
           return glob_matches(glob, variable.mangled);
         });
}

HostCode read_host_code(const std::vector<Path>& files) {
  HostCode host;
  if (files.empty()) add_unknown_code(host);
  for (const Path& file : files) {
    try {
      if (!comes_with_the_toolkit(file)) add_file(file, host);
    } catch (const Error& error) {
      trace("host code may do anything: {}", error.what());
      add_unknown_code(host);
    }
  }
  return host;
}

}  // namespace cuda_budget
