#include "binary/device_file.hpp"

#include <algorithm>
#include <unordered_map>

#include "binary/device/cubin.hpp"
#include "binary/device/fatbin.hpp"
#include "binary/device/ptx.hpp"
#include "binary/host/archive.hpp"
#include "binary/host/elf_file.hpp"
#include "binary/host/host_object.hpp"
#include "model/demangle.hpp"
#include "support/error.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

void find_device_code(DeviceObject& object) {
  if (is_cubin(object.bytes)) {
    object.code.push_back({object.bytes, ElfFile(object.bytes).relocatable(), {}});
  } else if (is_elf(object.bytes)) {
    read_host_object(object);
  } else if (is_fatbin(object.bytes)) {
    for (const auto fatbin : split_fatbins(object.bytes)) {
      object.code.push_back({fatbin, false, {}});
    }
  } else if (is_ptx(object.bytes)) {
    object.code.push_back({object.bytes, false, {}});
  } else if (!object.member) {
    throw Error(object.bytes.empty()
                    ? "the file is empty"
                    : "not an object, archive, library, executable, cubin, fatbin or PTX file");
  } else {
    trace("{}({}) is passed over: it is not an object", object.path.string(), *object.member);
  }
}

DeviceObject open_object(std::shared_ptr<const MappedFile> file, const Path& path,
                         std::optional<std::string> member, std::string_view bytes) {
  DeviceObject object;
  object.file = std::move(file);
  object.path = path;
  object.member = std::move(member);
  object.bytes = bytes;
  try {
    find_device_code(object);
  } catch (const Error& error) {
    fail("{}{}: {}", path.string(), object.member ? "(" + *object.member + ")" : "", error.what());
  }
  return object;
}

bool wants_ptx_of(const Image& cubin, PtxUse use) {
  if (use != PtxUse::if_figures_need_it) return use == PtxUse::always;
  // Only PTX tells what uses alloca(), and whether a whole-program kernel with callees recurses.
  return cubin.may_use_alloca || std::ranges::any_of(cubin.functions, &Function::keeps_own_callees);
}

/// Copies to a relocatable cubin the few facts that only its PTX has.
void add_ptx_facts(Image& cubin, const Image& ptx) {
  std::unordered_map<std::string_view, const Variable*> variables;
  for (const Variable& variable : ptx.variables) variables[variable.mangled] = &variable;
  for (Variable& variable : cubin.variables) {
    const auto found = variables.find(variable.mangled);
    if (found != variables.end()) variable.align = found->second->align;
  }
  std::unordered_map<std::string_view, const Function*> functions;
  for (const Function& function : ptx.functions) functions[function.mangled] = &function;
  for (Function& function : cubin.functions) {
    auto found = functions.find(function.mangled);
    if (found == functions.end()) found = functions.find(without_clone_suffix(function.mangled));
    if (found == functions.end()) continue;
    function.uses_alloca = found->second->uses_alloca;
    if (!function.declared_at) function.declared_at = found->second->declared_at;
  }
}

}  // namespace

bool may_hold_device_code(const Path& path) {
  const MappedFile file(path);
  const std::string_view bytes = file.bytes();
  return is_elf(bytes) || is_archive(bytes) || is_fatbin(bytes) || is_ptx(bytes);
}

std::vector<DeviceObject> open_device_file(const Path& path) {
  const auto file = std::make_shared<const MappedFile>(path);
  if (!is_archive(file->bytes())) return {open_object(file, path, std::nullopt, file->bytes())};
  std::vector<ArchiveMember> members;
  try {
    members = read_archive(file->bytes());
  } catch (const Error& error) {
    fail("{}: {}", path.string(), error.what());
  }
  std::vector<DeviceObject> objects;
  for (const ArchiveMember& member : members) {
    if (is_thin_archive(file->bytes())) {
      const auto outside = std::make_shared<const MappedFile>(path.parent_path() / member.name);
      objects.push_back(open_object(outside, path, member.name, outside->bytes()));
    } else {
      objects.push_back(open_object(file, path, member.name, member.bytes));
    }
  }
  return objects;
}

std::vector<Image> read_images(const DeviceCode& code, PtxUse ptx_use) {
  if (is_elf(code.bytes)) return {read_cubin(code.bytes)};
  if (!is_fatbin(code.bytes)) return {read_ptx(code.bytes, code.relocatable)};

  thread_local Unpacker unpacker;
  const std::vector<FatbinEntry> entries = read_fatbin(code.bytes);
  Unit unit;
  for (const FatbinEntry& entry : entries) {
    if (entry.code == Code::ptx) continue;
    // LTO IR is obfuscated. It is measured when a link has made machine code of it.
    Image image = entry.code == Code::machine ? read_cubin(unpacker.unpack(entry)) : Image{};
    image.code = entry.code;
    image.arch = entry.arch;  // A cubin does not reliably give its own suffix.
    image.relocatable |= entry.code == Code::lto;
    image.from_lto = entry.code == Code::machine && entry.name == "lto";
    unit.images.push_back(std::move(image));
  }
  const bool relocatable =
      code.relocatable || std::ranges::any_of(unit.images, &Image::relocatable);
  for (const FatbinEntry& entry : entries) {
    if (entry.code != Code::ptx) continue;
    const auto cubin = std::ranges::find_if(unit.images, [&](const Image& image) {
      return image.code == Code::machine && image.arch == entry.arch;
    });
    const bool has_cubin = cubin != unit.images.end();
    if (has_cubin && !wants_ptx_of(*cubin, ptx_use)) continue;
    Image ptx = read_ptx(unpacker.unpack(entry), relocatable);
    ptx.arch = entry.arch;
    if (has_cubin && cubin->relocatable) add_ptx_facts(*cubin, ptx);
    unit.images.push_back(std::move(ptx));
  }
  return std::move(unit.images);
}

}  // namespace cuda_budget
