#include "experiment/built_code.hpp"

#include <algorithm>
#include <set>

#include "binary/device/fatbin.hpp"
#include "binary/device/function_code.hpp"
#include "binary/device_file.hpp"
#include "compiler/toolkit.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

bool holds_function(std::string_view cubin, const std::string& mangled) {
  // The search for the name spares most cubins of a library from being parsed.
  return mangled.empty() ||
         (contains(cubin, mangled) && ElfFile(cubin).find(".text." + mangled) != nullptr);
}

/// Names are left out, since those that are private to a file hold a hash of its path.
void add_code_of(std::string_view cubin, std::multiset<std::string>& code) {
  const ElfFile elf(cubin);
  for (const ElfSection& section : elf.sections()) {
    if (section.name.starts_with(".text.")) code.insert(digest(section.bytes));
    if (section.name == ".nv.constant3") code.insert(std::to_string(section.bytes.size()));
  }
}

std::multiset<std::string> code_of(std::string_view bytes) {
  std::multiset<std::string> code;
  if (is_cubin(bytes)) add_code_of(bytes, code);
  Unpacker unpacker;
  for (const FatbinEntry& entry :
       has_entries(bytes) ? read_entries(bytes) : std::vector<FatbinEntry>{}) {
    if (entry.code == Code::machine) add_code_of(unpacker.unpack(entry), code);
  }
  return code;
}

std::optional<BuiltCode> find_in(const DeviceCode& code, const FunctionId& function) {
  const Arch& arch = function.module->arch;
  if (!has_entries(code.bytes)) {
    if (!is_cubin(code.bytes) || !holds_function(code.bytes, function.mangled)) return std::nullopt;
    return BuiltCode{std::string(code.bytes), {}};
  }
  const std::vector<FatbinEntry> entries = read_entries(code.bytes);
  const auto rank = [&](const FatbinEntry& entry) {
    if (entry.code != Code::machine) return 0U;
    return code.relocatable ? entry.arch.rank_in_link(arch)
                            : static_cast<unsigned>(entry.arch == arch);
  };
  const auto machine = std::ranges::max_element(entries, {}, rank);
  if (machine == entries.end() || rank(*machine) == 0) return std::nullopt;
  Unpacker unpacker;
  BuiltCode built{std::string(unpacker.unpack(*machine)), {}};
  if (!holds_function(built.cubin, function.mangled)) return std::nullopt;
  for (const FatbinEntry& entry : entries) {
    if (entry.code == Code::ptx && entry.arch == machine->arch) built.ptx = unpacker.unpack(entry);
  }
  return built;
}

/// A program holds the code of many files, and the names of their kernels may repeat.
bool is_of_other_source(const DeviceCode& code, const FunctionId& function) {
  const std::optional<Location>& source = function.unit.source;
  if (function.module->kind != ModuleKind::whole_program || !source) return false;
  return code.source ? Path(code.source->file).stem() != Path(source->file).stem()
                     : function.mangled.empty();
}

std::vector<Path> files_that_may_hold(const Measured& measured, const FunctionId& function) {
  const Invocation* link = device_link_of(measured, *function.module);
  if (is_made_by_link(measured, function)) {
    return link != nullptr ? std::vector{link->linked_file()} : measured.provenance.files;
  }
  if (const Compile* compile = recorded_compile(measured, function.unit)) return {compile->object};
  std::vector<Path> files = link != nullptr ? link_inputs(*link) : std::vector<Path>{};
  append(files, measured.provenance.files);
  const std::string& name = function.unit.object.file;
  // Files of one name may lie in several folders, as in a JIT compiler's cache.
  for (const Path& root : {measured.roots.build, measured.roots.source}) {
    if (is_among(resolve(name, root), files)) return {resolve(name, root)};
  }
  std::erase_if(files, [&](const Path& file) { return file.filename() != Path(name).filename(); });
  return files;
}

}  // namespace

const Compile* recorded_compile(const Measured& measured, const UnitKey& unit) {
  const auto found = measured.provenance.compiles.find(unit);
  return found != measured.provenance.compiles.end() ? &found->second : nullptr;
}

const Invocation* device_link_of(const Measured& measured, const Module& module) {
  const auto found = measured.device_links.find(module.id);
  return found != measured.device_links.end() && found->second.is_cuda() && !found->second.barred
             ? &found->second
             : nullptr;
}

Obstacle why_no_command(const Measured& measured, const Module& module, const UnitKey* unit) {
  if (unit == nullptr) {
    const auto link = measured.device_links.find(module.id);
    return link != measured.device_links.end() ? link->second.barred.value_or(Obstacle::no_command)
                                               : Obstacle::no_command;
  }
  if (const Compile* compile = recorded_compile(measured, *unit))
    return compile->invocation.barred.value_or(Obstacle::no_command);
  const bool is_nvidias = std::ranges::any_of(module.units, [&](const UnitFigures& each) {
    return each.origin.toolkit && each.origin.unit() == *unit;
  });
  return is_nvidias ? Obstacle::toolkit_code : Obstacle::no_command;
}

bool is_made_by_link(const Measured& measured, const FunctionId& function) {
  const Compile* compile = recorded_compile(measured, function.unit);
  return function.module->kind == ModuleKind::lto &&
         (compile == nullptr || compile->invocation.lto);
}

std::optional<BuiltCode> find_built_code(const Measured& measured, const FunctionId& function) {
  const bool wants_input =
      !is_made_by_link(measured, function) && function.module->kind != ModuleKind::whole_program;
  std::optional<BuiltCode> second_best;
  for (const Path& file : files_that_may_hold(measured, function)) {
    if (!is_file(file)) continue;
    for (const DeviceObject& object : open_objects(file)) {
      for (const DeviceCode& code : object.code) {
        if (object.host_linked && is_of_other_source(code, function)) continue;
        auto built = find_in(code, function);
        if (built && code.relocatable == wants_input) return built;
        if (built && !code.relocatable && !second_best) second_best = std::move(built);
      }
    }
  }
  return second_best;
}

bool has_same_code(std::string_view cubin, std::string_view other, const std::string& mangled) {
  if (mangled.empty()) return code_of(cubin) == code_of(other);
  const auto first = find_function(ElfFile(cubin), mangled);
  const auto second = find_function(ElfFile(other), mangled);
  return first && second && first->bytes == second->bytes;
}

std::optional<FunctionId> find_callee(const Measured& measured, const FunctionId& caller,
                                      const std::string& mangled) {
  FunctionId callee{caller.module, caller.unit, mangled};
  if (find_built_code(measured, callee)) return callee;
  for (const UnitFigures& unit : caller.module->units) {
    callee.unit = unit.origin.unit();
    if (!unit.origin.toolkit && find_built_code(measured, callee)) return callee;
  }
  return std::nullopt;
}

LinkFiles inputs_with(const Invocation& link, const std::map<Path, Replacement>& replacements) {
  LinkFiles files;
  std::map<std::string, const Replacement*, std::less<>> by_content;
  for (const auto& [object, replacement] : replacements)
    by_content[read_file(object)] = &replacement;
  const auto is_replaced = [&](const DeviceObject& object) {
    return by_content.contains(object.bytes);
  };
  for (const Path& file : link_inputs(link)) {
    if (is_shared_library(file)) continue;
    const bool may_hold_one = !is_toolkit_library(file) && is_file(file);
    const auto objects = may_hold_one ? open_objects(file) : std::vector<DeviceObject>{};
    if (std::ranges::none_of(objects, is_replaced)) {
      files.paths.push_back(file);
      continue;
    }
    // nvlink takes every member of an archive, so its members can stand in for it.
    for (const DeviceObject& object : objects) {
      const auto found = by_content.find(object.bytes);
      if (found == by_content.end()) {
        files.bring(".o", object.bytes);
      } else {
        files.bring(found->second->extension, found->second->bytes);
      }
    }
  }
  return files;
}

}  // namespace cuda_budget
