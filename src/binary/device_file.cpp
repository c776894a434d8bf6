#include "binary/device_file.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "binary/content.hpp"
#include "binary/device/cubin.hpp"
#include "binary/device/fatbin.hpp"
#include "binary/device/offload.hpp"
#include "binary/device/ptx.hpp"
#include "binary/host/archive.hpp"
#include "binary/host/elf_file.hpp"
#include "names/demangle.hpp"
#include "support/error.hpp"

namespace cuda_budget {
namespace {

DeviceObject open_object(std::shared_ptr<const MappedFile> file, const Path& path,
                         std::optional<std::string> member, std::string_view bytes) {
  DeviceObject object;
  object.file = std::move(file);
  object.path = path;
  object.member = std::move(member);
  object.bytes = bytes;
  return object;
}

std::vector<ArchiveMember> members_of(const MappedFile& file, const Path& path) {
  try {
    return read_archive(file.bytes());
  } catch (const Error& error) {
    throw error.within(path.string());
  }
}

/// An ordinary archive, whose members a thin one names.
class OpenedArchive {
 public:
  explicit OpenedArchive(const Path& path)
      : path_(path), file_(std::make_shared<const MappedFile>(path)) {
    if (is_archive(file_->bytes())) members_ = members_of(*file_, path);
  }

  /// Returns nothing for the list of dependencies, which `ar` takes over like an object.
  [[nodiscard]] std::optional<DeviceObject> object_at(std::uint64_t offset,
                                                      const Path& thin) const {
    if (offset < file_->bytes().size() && file_->bytes().substr(offset).starts_with("__.LIBDEP"))
      return std::nullopt;
    const auto member = std::ranges::lower_bound(members_, offset, {}, &ArchiveMember::header_at);
    if (member == members_.end() || member->header_at != offset)
      fail("{} has changed since the thin archive {} was made", path_.string(), thin.string());
    return open_object(file_, thin, member->name, member->bytes);
  }

 private:
  Path path_;
  std::shared_ptr<const MappedFile> file_;
  std::vector<ArchiveMember> members_;
};

bool has_data(const Image& cubin) {
  return cubin.constant.size + cubin.initialised.size + cubin.zeroed.size > 0;
}

/// PTX tells who reads data, and gives lines, calls and the names of shared variables.
bool ptx_adds_detail(const Image& cubin) {
  return cubin.relocatable || cubin.has_lines || has_data(cubin) ||
         std::ranges::any_of(cubin.functions, [](const Function& function) {
           return !function.kernel || function.shared != 0;
         });
}

bool needs_ptx(const DeviceCode& code, const Image& cubin, PtxUse use) {
  if (use == PtxUse::without_machine_code) return false;
  if (use == PtxUse::always || (use == PtxUse::if_it_adds_detail && ptx_adds_detail(cubin)))
    return true;
  // Only PTX tells how a link aligns data, and whether a whole-program kernel with callees
  // recurses.
  return (code.relocatable && has_data(cubin)) ||
         std::ranges::any_of(cubin.functions, &Function::keeps_own_callees);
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

    if (!function.declared_at) function.declared_at = found->second->declared_at;
  }
}

}  // namespace

std::vector<DeviceObject> open_unread_objects(const Path& path) {
  const auto file = std::make_shared<const MappedFile>(path);
  if (!is_archive(file->bytes())) return {open_object(file, path, std::nullopt, file->bytes())};
  std::vector<DeviceObject> objects;
  std::map<std::string, OpenedArchive> nested;
  for (const ArchiveMember& member : members_of(*file, path)) {
    const Path named = path.parent_path() / member.name;
    if (!is_thin_archive(file->bytes())) {
      objects.push_back(open_object(file, path, member.name, member.bytes));
    } else if (member.nested_at) {
      const OpenedArchive& archive = nested.try_emplace(member.name, named).first->second;
      if (auto object = archive.object_at(*member.nested_at, path))
        objects.push_back(std::move(*object));
    } else {
      const auto outside = std::make_shared<const MappedFile>(named);
      objects.push_back(open_object(outside, path, member.name, outside->bytes()));
    }
  }
  return objects;
}

std::vector<DeviceObject> open_objects(const Path& path) {
  std::vector<DeviceObject> objects = open_unread_objects(path);
  for (DeviceObject& object : objects) find_content(object);
  return objects;
}

std::string problem_of(const DeviceObject& object) {
  return formatted("{}{}: {}", object.path.string(),
                   object.member ? "(" + *object.member + ")" : "",
                   object.problem.empty() ? why_not_device_code(object.bytes) : object.problem);
}

std::vector<DeviceObject> open_device_file(const Path& path) {
  std::vector<DeviceObject> objects = open_objects(path);
  for (const DeviceObject& object : objects) {
    if (!object.problem.empty() || (object.content == Content::text && !object.member))
      throw Error(problem_of(object));
  }
  return objects;
}

bool has_entries(std::string_view code) { return is_fatbin(code) || is_offload_binary(code); }

std::vector<FatbinEntry> read_entries(std::string_view code) {
  return is_offload_binary(code) ? read_offload_unit(code) : read_fatbin(code);
}

std::vector<CodeFor> carried_code(const DeviceCode& code, const std::vector<Image>& images) {
  std::set<CodeFor> found;
  for (const Image& image : images) found.insert({image.code, image.arch});
  if (has_entries(code.bytes)) {
    for (const FatbinEntry& entry : read_entries(code.bytes))
      found.insert({entry.code, entry.arch});
  }
  return {found.begin(), found.end()};
}

std::optional<std::string> unknown_code_in(const DeviceCode& code) {
  if (!is_fatbin(code.bytes)) return std::nullopt;
  std::set<unsigned> measurable;
  for (const FatbinEntry& entry : read_fatbin(code.bytes)) {
    if (entry.code == Code::machine) measurable.insert(entry.arch.number);
  }
  for (const UnknownEntry& unknown : unknown_entries(code.bytes)) {
    if (!measurable.contains(unknown.arch_number)) {
      return formatted("fatbin entries of kind {} are unknown to this release of CudaBudget",
                       unknown.kind);
    }
  }
  return std::nullopt;
}

std::vector<Image> read_images(const DeviceCode& code, ReadOptions reading) {
  if (is_elf(code.bytes)) return {read_cubin(code.bytes, reading.digests_code)};
  if (!has_entries(code.bytes)) return {read_ptx(code.bytes, code.relocatable)};

  Unpacker unpacker;
  const std::vector<FatbinEntry> entries = read_entries(code.bytes);
  Unit unit;
  for (const FatbinEntry& entry : entries) {
    if (entry.code == Code::ptx) continue;
    // LTO IR and Tile IR are not read. They are measured once they have become machine code.
    Image image = entry.code == Code::machine
                      ? read_cubin(unpacker.unpack(entry), reading.digests_code)
                      : Image{};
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
    if (has_cubin && !needs_ptx(code, *cubin, reading.ptx_use)) continue;
    Image ptx = read_ptx(unpacker.unpack(entry), relocatable);
    ptx.arch = entry.arch;
    if (has_cubin && cubin->relocatable) add_ptx_facts(*cubin, ptx);
    unit.images.push_back(std::move(ptx));
  }
  return std::move(unit.images);
}

}  // namespace cuda_budget
