// A note is a line with the checksum of the options, a line with the compile's folder, and then the
// compiler's own dependency file.
#include "gate/object_notes.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "project/build_files.hpp"
#include "project/build_folder.hpp"
#include "support/error.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

using FileTime = std::filesystem::file_time_type;

Path note_path(const Path& object) { return object.string() + ".budget.note"; }
Path held_path(const Path& object) { return object.string() + ".budget.held"; }

/// A missing file counts as newer than any.
FileTime time_of(const Path& file) {
  std::error_code missing;
  const FileTime time = std::filesystem::last_write_time(file, missing);
  return missing ? FileTime::max() : time;
}

std::string options_of(const Invocation& compile) {
  return checksum(fmt::format("{}\n{}\n{}\n{} {}", file_state(compile.compiler()),
                              join(compile.flags, "\n"), join(compile.arch_flags, "\n"),
                              compile.relocatable, compile.output_extension));
}

struct ObjectNote {
  std::string options;
  Path folder;
  std::string dependencies;

  [[nodiscard]] bool has_nothing_newer_than(const Path& object) const {
    const FileTime made = time_of(object);
    return is_file(object) &&
           std::ranges::all_of(listed_dependencies(dependencies), [&](const std::string& file) {
             return time_of(folder / file) <= made;
           });
  }
  void write(const Path& object) const {
    write_atomically(note_path(object),
                     fmt::format("{}\n{}\n{}", options, folder.string(), dependencies));
  }
};

std::optional<ObjectNote> read_note(const Path& object) {
  const std::string text = is_file(note_path(object)) ? read_file(note_path(object)) : "";
  const auto folder = between(text, "\n", "\n");
  if (!folder) return std::nullopt;
  const std::size_t first_end = text.find('\n');
  return ObjectNote{text.substr(0, first_end), *folder,
                    text.substr(first_end + folder->size() + 2)};
}

/// CMake has run since these objects were made, so its commands are asked whether their options
/// stand.
bool options_still_stand(const Plan& plan, const std::map<Path, ObjectNote>& notes) {
  std::size_t standing = 0;
  for (const BuildTarget& target : read_build_folder(plan.roots.build).targets) {
    if (target.name != plan.target) continue;
    for (const Invocation& compile : target.compiles) {
      const auto note = notes.find(compile.linked_file());
      if (note == notes.end() || note->second.options != options_of(compile)) continue;
      note->second.write(note->first);
      ++standing;
    }
  }
  return standing == notes.size();
}

}  // namespace

std::optional<std::string> retract_note(const Invocation& compile) {
  const auto note = read_note(compile.linked_file());
  discard_file(note_path(compile.linked_file()));
  discard_file(held_path(compile.linked_file()));
  return note && note->options != options_of(compile) ? std::optional(note->options) : std::nullopt;
}

void write_note(const Invocation& compile) {
  const auto& file = compile.dependency_file;
  // With no list of what it was made from, the object can never be shown to be current.
  if (file && is_file(*file))
    ObjectNote{options_of(compile), compile.command.folder, read_file(*file)}.write(
        compile.linked_file());
}

bool has_all_objects(const Plan& plan, const std::optional<std::string>& outdated_options) {
  std::vector<std::pair<FileTime, Path>> objects;
  for (const Path& object : plan.as_target().objects) {
    if (!is_file(note_path(object))) return false;
    objects.emplace_back(time_of(object), object);
  }
  // The oldest is the likeliest to be outdated, which ends the search.
  std::ranges::sort(objects);
  const FileTime configured = time_of(plan.paths.state().configured());
  std::map<Path, ObjectNote> from_before;
  for (const auto& [time, object] : objects) {
    auto note = read_note(object);
    if (!note || note->options == outdated_options || !note->has_nothing_newer_than(object)) {
      trace("{} is not checked yet: {} may still be compiled", plan.name, object.string());
      return false;
    }
    if (time_of(note_path(object)) < configured) from_before[object] = std::move(*note);
  }
  return from_before.empty() || options_still_stand(plan, from_before);
}

void hold_back(const Path& object) {
  std::error_code failed;
  std::filesystem::rename(object, held_path(object), failed);
  if (failed) remove_file(object);
}

bool restore_held(const Invocation& compile) {
  const Path object = compile.linked_file();
  const auto note = is_file(held_path(object)) ? read_note(object) : std::nullopt;
  if (!note || !compile.dependency_file || note->options != options_of(compile) ||
      !note->has_nothing_newer_than(held_path(object)))
    return false;
  write_atomically(*compile.dependency_file, note->dependencies);
  std::filesystem::rename(held_path(object), object);
  note->write(object);
  return true;
}

}  // namespace cuda_budget
