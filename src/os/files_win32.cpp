#include "os/files.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <system_error>

#include "os/win32.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

[[noreturn]] void fail_on(std::string_view action, const Path& path,
                          DWORD code = ::GetLastError()) {
  fail("cannot {} {}: {}", action, path.system_string(), error_text(code));
}

/// Others may replace or remove the file meanwhile, as on any other system.
Handle try_to_open(const Path& path, DWORD access, DWORD disposition) {
  return Handle(::CreateFileW(path.for_system(), access,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                              disposition, FILE_ATTRIBUTE_NORMAL, nullptr));
}

/// A virus scanner or a reader may hold the old file for a moment.
bool move_over(const Path& from, const Path& to) {
  for (int tries = 1;; ++tries) {
    if (::MoveFileExW(from.for_system(), to.for_system(), MOVEFILE_REPLACE_EXISTING)) return true;
    const DWORD code = ::GetLastError();
    if (tries == 20 || (code != ERROR_ACCESS_DENIED && code != ERROR_SHARING_VIOLATION))
      return false;
    ::Sleep(50);
  }
}

}  // namespace

class OpenFile : public Handle {
 public:
  OpenFile(const Path& path, DWORD access, DWORD disposition)
      : Handle(try_to_open(path, access, disposition)) {
    if (!*this) fail_on(access == GENERIC_READ ? "read" : "write", path);
  }
};

std::string error_text(DWORD code) {
  std::array<wchar_t, 512> text{};
  const DWORD size = ::FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS,
                                      nullptr, code, 0, text.data(), text.size(), nullptr);
  return size == 0 ? formatted("error {}", code) : std::string(trim(narrow({text.data(), size})));
}

std::string file_state(const Path& path) {
  // MinGW's last_write_time() counts whole seconds.
  WIN32_FILE_ATTRIBUTE_DATA file{};
  if (!::GetFileAttributesExW(path.for_system(), GetFileExInfoStandard, &file)) return "none";
  return formatted("{}.{}:{}.{}", file.ftLastWriteTime.dwHighDateTime,
                   file.ftLastWriteTime.dwLowDateTime, file.nFileSizeHigh, file.nFileSizeLow);
}

// Windows has no launcher, so no record there is the user's own.
std::string seal_of(const Path& /*path*/) { return {}; }

Path user_cache_folder() { return environment("LOCALAPPDATA"); }

void remove_file(const Path& path) {
  if (::DeleteFileW(path.for_system())) return;
  const DWORD code = ::GetLastError();
  if (code != ERROR_FILE_NOT_FOUND && code != ERROR_PATH_NOT_FOUND) fail_on("remove", path, code);
}

std::string read_file(const Path& path) {
  const OpenFile file(path, GENERIC_READ, OPEN_EXISTING);
  std::string content;
  std::array<char, 16384> buffer{};
  for (DWORD count = 1; count > 0; content.append(buffer.data(), count)) {
    if (!::ReadFile(file.get(), buffer.data(), buffer.size(), &count, nullptr))
      fail_on("read", path);
  }
  return content;
}

bool write_all(HANDLE handle, std::string_view text) {
  for (DWORD count = 0; !text.empty(); text.remove_prefix(count)) {
    const auto size = static_cast<DWORD>(std::min(text.size(), std::size_t{1} << 24U));
    if (!::WriteFile(handle, text.data(), size, &count, nullptr)) return false;
  }
  return true;
}

void write_atomically(const Path& path, std::string_view content) {
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  const Path draft = formatted("{}.{}.tmp", path.string(), ::GetCurrentProcessId());
  DWORD code = 0;
  if (const Handle file = try_to_open(draft, GENERIC_WRITE, CREATE_ALWAYS);
      !file || !write_all(file.get(), content)) {
    code = ::GetLastError();
  }
  if (code == 0 && !move_over(draft, path)) code = ::GetLastError();
  if (code != 0) {
    discard_file(draft);
    fail_on("write", path, code);
  }
}

void write_result(HANDLE handle, std::string_view text) {
  if (write_all(handle, text)) return;
  const DWORD code = ::GetLastError();
  if (code != ERROR_NO_DATA && code != ERROR_BROKEN_PIPE) {
    fail("cannot write the output: {}", error_text(code));
  }
}

void write_in_place(const Path& path, std::string_view content) {
  write_result(OpenFile(path, GENERIC_WRITE, CREATE_ALWAYS).get(), content);
}

MappedFile::MappedFile(const Path& path) {
  if (is_folder(path)) fail("cannot read {}: not a regular file", path.system_string());
  const OpenFile file(path, GENERIC_READ, OPEN_EXISTING);
  LARGE_INTEGER size{};
  if (!::GetFileSizeEx(file.get(), &size)) fail_on("read", path);
  size_ = static_cast<std::size_t>(size.QuadPart);
  if (size_ == 0) return;
  const Handle mapping(::CreateFileMappingW(file.get(), nullptr, PAGE_READONLY, 0, 0, nullptr));
  if (mapping) data_ = ::MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, 0);
  if (data_ == nullptr) fail_on("read", path);
}

MappedFile::~MappedFile() {
  if (data_ != nullptr) ::UnmapViewOfFile(data_);
}

void MappedFile::release(std::string_view part) const {
  // Unlocking pages that were never locked takes them out of the working set.
  if (!part.empty()) ::VirtualUnlock(const_cast<char*>(part.data()), part.size());
}

FileLock::FileLock(const Path& path)
    : file_(std::make_unique<OpenFile>(path, GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS)) {
  OVERLAPPED from_the_start{};
  if (!::LockFileEx(file_->get(), LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &from_the_start)) {
    const std::string cause = error_text();
    // Where the file system has no locks, writes are still atomic.
    trace("going on without a lock on {}: {}", path.string(), cause);
  }
}

FileLock::~FileLock() = default;

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  const Path base = std::filesystem::temp_directory_path(error);
  if (error) fail("cannot make a temporary folder; is TMP right? {}", error.message());
  std::random_device random;
  path_ = resolve(base) / formatted("cuda-budget-{:08x}{:08x}", random(), random());
  if (!::CreateDirectoryW(path_.for_system(), nullptr)) fail_on("make", path_);
}

}  // namespace cuda_budget
