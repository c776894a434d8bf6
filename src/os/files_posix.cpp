#include "os/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "os/posix.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

[[noreturn]] void fail_on(std::string_view action, const Path& path, int code = errno) {
  fail("cannot {} {}: {}", action, path.string(), std::generic_category().message(code));
}

}  // namespace

/// Owns a file descriptor.
class OpenFile {
 public:
  OpenFile(const Path& path, int flags)
      : descriptor_(::open(path.for_system(), flags | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) fail_on((flags & O_CREAT) != 0 ? "write" : "read", path);
  }
  ~OpenFile() { ::close(descriptor_); }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  [[nodiscard]] int get() const { return descriptor_; }

 private:
  int descriptor_;
};

std::string file_state(const Path& path) {
  std::error_code ignored;
  return formatted("{}:{}",
                   std::filesystem::last_write_time(path, ignored).time_since_epoch().count(),
                   std::filesystem::file_size(path, ignored));
}

std::string seal_of(const Path& path) {
  struct stat status{};
  if (::stat(path.for_system(), &status) != 0 ||
      (status.st_uid != ::geteuid() && status.st_uid != 0))
    return {};
  return formatted("{}:{}.{}", status.st_ino, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

Path user_cache_folder() {
  const Path named = environment("XDG_CACHE_HOME");
  return named.is_absolute() ? named : Path(environment("HOME")) / ".cache";
}

void remove_file(const Path& path) {
  if (::unlink(path.for_system()) != 0 && errno != ENOENT && errno != ENOTDIR)
    fail_on("remove", path);
}

std::string read_file(const Path& path) {
  const OpenFile file(path, O_RDONLY);
  std::string content;
  std::array<char, 16384> buffer{};
  while (true) {
    const auto count = ::read(file.get(), buffer.data(), buffer.size());
    if (count == 0) return content;
    if (count > 0) {
      content.append(buffer.data(), static_cast<std::size_t>(count));
    } else if (errno != EINTR) {
      fail_on("read", path);
    }
  }
}

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const auto count = ::write(descriptor, text.data(), text.size());
    if (count >= 0) {
      text.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno == EAGAIN) {
      ::usleep(1000);  // Some CI runners hand over a non-blocking pipe.
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

void write_atomically(const Path& path, std::string_view content) {
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  const Path draft = formatted("{}.{}.tmp", path.string(), ::getpid());
  const int file = ::open(draft.for_system(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (file < 0) fail_on("write", path);
  int code = write_all(file, content) ? 0 : errno;
  if (::close(file) != 0 && code == 0) code = errno;
  if (code == 0 && ::rename(draft.for_system(), path.for_system()) != 0) code = errno;
  if (code != 0) {
    discard_file(draft);
    fail_on("write", path, code);
  }
}

void write_result(int descriptor, std::string_view text) {
  if (!write_all(descriptor, text) && errno != EPIPE) {
    fail("cannot write the output: {}", std::generic_category().message(errno));
  }
}

void write_in_place(const Path& path, std::string_view content) {
  write_result(OpenFile(path, O_WRONLY | O_CREAT | O_TRUNC).get(), content);
}

MappedFile::MappedFile(const Path& path) {
  const OpenFile file(path, O_RDONLY | O_NONBLOCK);  // Opening a FIFO must not wait.
  struct stat status{};
  if (::fstat(file.get(), &status) != 0) fail_on("read", path);
  if (!S_ISREG(status.st_mode)) fail("cannot read {}: not a regular file", path.string());
  size_ = static_cast<std::size_t>(status.st_size);
  if (size_ == 0) return;
  data_ = ::mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (data_ == MAP_FAILED) fail_on("read", path);
}

MappedFile::~MappedFile() {
  if (data_ != nullptr) ::munmap(data_, size_);
}

void MappedFile::release(std::string_view part) const {
  if (part.empty()) return;
  const auto start = static_cast<std::size_t>(part.data() - bytes().data());
  const std::size_t skew = start % static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  ::madvise(static_cast<char*>(data_) + start - skew, part.size() + skew, MADV_DONTNEED);
}

FileLock::FileLock(const Path& path) : file_(std::make_unique<OpenFile>(path, O_RDWR | O_CREAT)) {
  while (::flock(file_->get(), LOCK_EX) != 0) {
    if (errno == EINTR) continue;
    // Where the file system has no locks, writes are still atomic.
    trace("going on without a lock on {}: {}", path.string(),
          std::generic_category().message(errno));
    break;
  }
}

FileLock::~FileLock() = default;

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  const Path base = std::filesystem::temp_directory_path(error);
  if (error) fail("cannot make a temporary folder; is TMPDIR right? {}", error.message());
  std::string name = resolve(base) / "cuda-budget-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) fail_on("make", name);
  path_ = name;
}

}  // namespace cuda_budget
