// The part of files.hpp that the standard library can do on any system.
#include "os/files.hpp"

#include <algorithm>
#include <system_error>

#include "os/system.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "support/trace.hpp"

namespace cuda_budget {

Path current_folder() { return std::filesystem::current_path(); }

Path resolve(const Path& path, const Path& base) {
  const auto tidy = [](const Path& raw) {
    const Path full = raw.lexically_normal();
    return full.has_filename() || !full.has_relative_path() ? full : full.parent_path();
  };
  const Path joined = base / path;
  if (on_windows || !contains(joined.string(), "..")) return tidy(joined);
  Path walked;
  std::error_code ignored;
  for (const auto& part : static_cast<const std::filesystem::path&>(joined)) {
    if (part == ".." && std::filesystem::is_symlink(tidy(walked), ignored))
      walked = real_path(tidy(walked));
    walked /= part;
  }
  return tidy(walked);
}

bool is_file(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

bool is_folder(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

std::vector<Path> list_folder(const Path& folder) {
  std::vector<Path> entries;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    entries.emplace_back(entry.path());
  }
  std::ranges::sort(entries);
  return entries;
}

Path real_path(const Path& path) {
  std::error_code error;
  const Path real = std::filesystem::weakly_canonical(path, error);
  return error ? path : real;
}

std::optional<Path> work_tree_of(Path folder) {
  // In a submodule or a linked work tree, `.git` is a file.
  for (; !is_folder(folder / ".git") && !is_file(folder / ".git"); folder = folder.parent_path()) {
    if (!folder.has_relative_path()) return std::nullopt;
  }
  return folder;
}

void make_private_folder(const Path& folder) {
  std::filesystem::create_directories(folder);
  std::filesystem::permissions(folder, std::filesystem::perms::owner_all);
}

void discard_file(const Path& path) {
  try {
    remove_file(path);
  } catch (const Error& error) {
    trace("{}", error.what());
  }
}

void rewrite_atomically(const Path& path, std::string_view content) {
  std::error_code missing;
  const Path real = std::filesystem::canonical(path, missing);
  if (missing) {
    write_atomically(path, content);
    return;
  }
  if (!is_file(real)) fail("cannot write {}: not a regular file", path.string());
  const auto permissions = std::filesystem::status(real).permissions();
  write_atomically(real, content);
  std::error_code ignored;
  std::filesystem::permissions(real, permissions, ignored);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void walk_folder(const Path& folder, const std::function<bool(const Path&, bool)>& visit) {
  if (!is_folder(folder)) return;
  using Walker = std::filesystem::recursive_directory_iterator;
  for (Walker entry(folder, std::filesystem::directory_options::skip_permission_denied);
       entry != Walker(); ++entry) {
    const bool is_plain =
        !entry->is_symlink() && (entry->is_directory() || entry->is_regular_file());
    if (!is_plain || !visit(entry->path(), entry->is_directory()))
      entry.disable_recursion_pending();
  }
}

}  // namespace cuda_budget
