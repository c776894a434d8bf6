// File access. Unless a function says otherwise, it throws an Error that names the file and the
// cause when it fails.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "os/path.hpp"

namespace cuda_budget {

Path current_folder();

/// Makes `path` absolute against `base` and takes out `.` and `..`. A symbolic link is followed
/// only where `..` comes after it, since that leads to the parent of the link's target.
Path resolve(const Path& path, const Path& base = current_folder());
/// Follows every symbolic link in `path`. A part that does not exist is kept as it is.
Path real_path(const Path& path);
bool is_file(const Path& path);
bool is_folder(const Path& path);
/// Returns the entries of a folder in name order, or none if the folder cannot be read.
std::vector<Path> list_folder(const Path& folder);
/// Gives `visit` each file and folder below this one, but no link, and says whether it is a folder.
/// It goes into a folder only if `visit` returns true.
void walk_folder(const Path& folder, const std::function<bool(const Path&, bool)>& visit);
/// Returns the Git work tree that holds `folder`, if any does.
std::optional<Path> work_tree_of(Path folder);
/// Returns a text that changes whenever the file is written, made or removed. It never throws.
std::string file_state(const Path& path);

/// Returns a text that the system chose when the file was last written, and that no copy, archive
/// or download can reproduce. It is empty for a file that is missing, or that another user owns.
std::string seal_of(const Path& path);

/// Makes the folder if it is missing, and lets only its owner into it.
void make_private_folder(const Path& folder);

/// Returns the folder where programs keep this user's caches. It is not absolute if none is known.
Path user_cache_folder();

/// Removes a file. One that does not exist is no error.
void remove_file(const Path& path);
/// Removes a file where failing to does no harm. A failure goes to the trace.
void discard_file(const Path& path);

std::string read_file(const Path& path);
/// Writes a file so that readers see the old content or the new, never a part. It makes any
/// missing folders.
void write_atomically(const Path& path, std::string_view content);
/// Does the same for a file that people keep: a symbolic link is followed, and permissions stay.
void rewrite_atomically(const Path& path, std::string_view content);
/// Writes into whatever `path` is, such as a pipe or a device. A reader that has left is no error.
void write_in_place(const Path& path, std::string_view content);

/// A file's bytes, mapped read-only.
class MappedFile {
 public:
  explicit MappedFile(const Path& path);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  [[nodiscard]] std::string_view bytes() const { return {static_cast<const char*>(data_), size_}; }
  /// Gives the pages under `part` back to the system. They stay readable.
  void release(std::string_view part) const;

 private:
  void* data_ = nullptr;
  std::size_t size_ = 0;
};

class OpenFile;

/// Holds an exclusive lock on a file until it is destroyed.
class FileLock {
 public:
  explicit FileLock(const Path& path);
  ~FileLock();
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

 private:
  std::unique_ptr<OpenFile> file_;
};

/// A new folder, which is removed with all that is in it when this is destroyed.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace cuda_budget
