// The name of a file. The program's text is UTF-8, with `/` between folders, on every system.
// std::filesystem::path is not like that on Windows: it is wide, gives backslashes, and throws on
// bytes that are not UTF-8. So only this class turns paths into text and back, and
// scripts/lint-layers refuses the ways around it.
#pragma once

#include <compare>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace cuda_budget {

/// A member that has the name of one in std::filesystem::path does what that one does.
class Path {
 public:
  Path() = default;
  Path(std::string_view text);
  Path(const std::string& text) : Path(std::string_view(text)) {}
  Path(const char* text) : Path(std::string_view(text)) {}
  Path(std::filesystem::path native) : native_(std::move(native)) {}

  [[nodiscard]] std::string string() const;
  /// Returns the path as the system's own programs spell it, which is with backslashes on Windows.
  [[nodiscard]] std::string system_string() const;
  operator std::string() const { return string(); }
  operator const std::filesystem::path&() const { return native_; }
  /// This is for calls to the system. It is wide on Windows.
  [[nodiscard]] const auto* for_system() const { return native_.c_str(); }

  [[nodiscard]] bool empty() const { return native_.empty(); }
  /// On Windows, `/usr` counts as absolute too, since files and reports come from other systems.
  [[nodiscard]] bool is_absolute() const { return native_.has_root_directory(); }
  [[nodiscard]] bool has_filename() const { return native_.has_filename(); }
  [[nodiscard]] bool has_parent_path() const { return native_.has_parent_path(); }
  [[nodiscard]] bool has_relative_path() const { return native_.has_relative_path(); }
  [[nodiscard]] Path filename() const { return native_.filename(); }
  [[nodiscard]] Path stem() const { return native_.stem(); }
  [[nodiscard]] Path extension() const { return native_.extension(); }
  [[nodiscard]] Path parent_path() const { return native_.parent_path(); }
  [[nodiscard]] Path lexically_normal() const;
  [[nodiscard]] Path lexically_relative(const Path& base) const {
    return native_.lexically_relative(base.native_);
  }
  [[nodiscard]] Path lexically_proximate(const Path& base) const {
    return native_.lexically_proximate(base.native_);
  }
  /// Whether this is `folder` or lies below it, by their names alone.
  [[nodiscard]] bool is_within(const Path& folder) const;

  void clear() { native_.clear(); }
  Path& replace_extension(const Path& ending = {}) {
    native_.replace_extension(ending.native_);
    return *this;
  }
  Path& operator/=(const Path& below);

  friend Path operator/(Path folder, const Path& below) { return std::move(folder /= below); }
  friend bool operator==(const Path& a, const Path& b) { return a.native_ == b.native_; }
  friend std::strong_ordering operator<=>(const Path& a, const Path& b) {
    return a.native_ <=> b.native_;
  }

 private:
  std::filesystem::path native_;
};

/// Whether the text starts with a drive letter, a colon and a slash of either kind.
bool starts_with_drive(std::string_view path);
/// Whether the text is an absolute path of any system. Binaries and reports name files of the
/// machine that made them.
bool is_absolute_anywhere(std::string_view path);
/// Whether the name ends as that of a C, C++ or CUDA source or header does.
bool is_named_like_source(std::string_view name);

/// Returns how many bytes of a C string spell the folders of source files, as `__FILE__` does.
/// `bytes` includes the terminator. Data that is no such string has none.
std::size_t bytes_of_folders_in(std::string_view bytes);

/// Returns the file that a compiler has noted as `name` in `folder`, with `/` between folders and
/// without `.` or `..`. The compiler may have run on any system.
std::string noted_path(std::string_view folder, std::string_view name);

}  // namespace cuda_budget
