#include "project/build.hpp"

#include <algorithm>
#include <set>

#include "binary/device_file.hpp"
#include "compiler/device_linker.hpp"
#include "project/records.hpp"
#include "stored/spelling.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

bool has_bytes(const Path& file, std::string_view bytes) {
  return is_file(file) && MappedFile(file).bytes() == bytes;
}

}  // namespace

void Build::add_object(const Path& object, const std::optional<std::string>& library) {
  if (libraries_.try_emplace(object, library).second) {
    objects_by_name_.emplace(object.filename(), object);
  }
}

void Build::add_compile(const Path& object, const Command& command) {
  add_object(object, std::nullopt);
  compiles_[object] = command;
}

void Build::add_recorded_link(const std::string& target, Record link) {
  const Path output = link.object;
  recorded_links_[output] = {target, std::move(link)};
}

void Build::add_commands(const BuildFolder& folder) {
  targets_ = std::make_shared<std::vector<BuildTarget>>(folder.targets);
  for (const BuildTarget& target : folder.targets) {
    for (const Invocation& compile : target.compiles) {
      for (const Path& object : compile.objects()) compiles_[object] = compile.expanded;
    }
    for (const auto& link : {target.device_link, target.link}) {
      if (!link) continue;
      Link& entry = generated_links_[link->linked_file()];
      entry.target = target.name;
      entry.record.command = link->expanded;
    }
  }
}

std::optional<Path> Build::identify(const DeviceObject& object) const {
  if (!object.member) return object.path;
  const auto [first, last] = objects_by_name_.equal_range(Path(*object.member).filename());
  for (auto candidate = first; candidate != last; ++candidate) {
    if (has_bytes(candidate->second, object.bytes)) return candidate->second;
  }
  // Plain Makefiles tend to leave objects beside their archive.
  const Path beside = resolve(*object.member, object.path.parent_path());
  return is_file(record_path(beside)) && has_bytes(beside, object.bytes) ? std::optional(beside)
                                                                         : std::nullopt;
}

std::vector<Path> Build::objects() const {
  std::vector<Path> all;
  for (const auto& [object, library] : libraries_) all.push_back(object);
  return all;
}

std::optional<std::string> Build::library_of(const Path& object) const {
  const auto found = libraries_.find(object);
  return found == libraries_.end() ? std::nullopt : found->second;
}

Invocation Build::parse(const Command& command) const {
  Invocation parsed = parse_invocation(command, compilers_, Flags::as_written);
  bar_unless_trusted(parsed, trust_, roots_);
  return parsed;
}

std::optional<Invocation> Build::compile_of(const Path& object,
                                            const std::optional<Record>& record) const {
  if (record && record->command) {
    Invocation compile = parse(*record->command);
    if (trust_ != Trust::nothing && !record->seal.empty() && record->seal == seal_of(object))
      compile.barred.reset();
    return compile;
  }
  const auto found = compiles_.find(object);
  return owns(object) && found != compiles_.end() ? std::optional(parse(found->second))
                                                  : std::nullopt;
}

std::optional<Build::Link> Build::recorded_link_of(const Path& output) const {
  const auto found = recorded_links_.find(output);
  return found == recorded_links_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Build::Link> Build::link_of(const Path& output) const {
  if (auto recorded = recorded_link_of(output)) return recorded;
  const auto found = generated_links_.find(output);
  return found == generated_links_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Build::Link> Build::device_link_of(const DeviceObject& object) const {
  const std::string hash = hash_of(object.bytes);
  if (auto own = recorded_link_of(object.path); own && own->record.hash == hash) return own;
  for (const auto& [output, link] : recorded_links_) {
    if (link.record.hash == hash) return link;
  }
  if (auto packed = packed_link_of(object)) return packed;
  for (const auto& [output, link] : generated_links_) {
    const bool named_alike =
        object.member ? output.filename() == *object.member : output == object.path;
    if (named_alike && has_bytes(output, object.bytes)) return link;
  }
  return std::nullopt;
}

std::optional<Build::Link> Build::packed_link_of(const DeviceObject& object) const {
  // The record of an architecture that is no longer built stays behind.
  std::set<unsigned> packed_archs;
  for (const DeviceCode& code : object.code) {
    for (const CodeFor& carried : carried_code(code, {})) packed_archs.insert(carried.arch.number);
  }
  std::optional<Link> whole;
  std::vector<Invocation> runs;
  for (const auto& [cubin, link] : recorded_links_) {
    if (cubin.extension() != ".cubin" || !link.record.command) continue;
    const Path packed = packed_object_of(cubin);
    if (object.member ? !has_bytes(packed, object.bytes) : packed != object.path) continue;
    Invocation run = parse(*link.record.command);
    if (run.driver != Driver::nvlink || run.targets.size() != 1 ||
        !packed_archs.contains(run.targets.front().real.number) ||
        (!runs.empty() && packed != packed_object_of(runs.front().linked_file()))) {
      continue;
    }
    if (!whole) whole = Link{link.target, {}};
    append(whole->record.log.messages, link.record.log.messages);
    run.barred.reset();  // The joined command is judged again when it is read.
    runs.push_back(std::move(run));
  }
  if (whole) whole->record.command = as_one_link(runs);
  return whole;
}

const Build::SharedLibrary* Build::shared_library_at(const Path& path) const {
  const Path real = real_path(path);
  const auto found = std::ranges::find_if(shared_libraries_, [&](const SharedLibrary& library) {
    return library.file.filename() == real.filename() && real_path(library.file) == real;
  });
  return found == shared_libraries_.end() ? nullptr : &*found;
}

const Build::SharedLibrary* Build::shared_library_called(const std::string& name) const {
  const auto stem = [](const Path& file) {
    return file.filename().string().substr(0, file.filename().string().find('.'));
  };
  const auto found = std::ranges::find_if(shared_libraries_, [&](const SharedLibrary& library) {
    const Path beside = library.file.parent_path() / name;
    return stem(library.file) == stem(name) && is_file(beside) &&
           real_path(beside) == real_path(library.file);
  });
  return found == shared_libraries_.end() ? nullptr : &*found;
}

ObjectName name_of_object(const Path& object, const Roots& roots) {
  const Location in_build = Roots{roots.build, {}}.stored(object);
  return {in_build.is_absolute() ? to_text(roots.stored(object)) : in_build.file};
}

ObjectName name_of_object(const DeviceObject& object, const Roots& roots) {
  if (object.member)
    return {object.path.filename().string(), Path(*object.member).filename().string()};
  return object.host_linked ? ObjectName{object.path.filename().string()}
                            : name_of_object(object.path, roots);
}

}  // namespace cuda_budget
