#include "os/path.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>
#include "os/files.hpp"
#include "os/system.hpp"
#include "support/lists.hpp"
#include "support/text.hpp"

namespace cuda_budget {
namespace {

/// MinGW's library does not know that `//server` is a root, and would drop a slash.
bool names_a_server(std::string_view path) { return path.starts_with("//"); }

/// Returns the byte of an escape such as `\303` at the start of `text`, or else 0.
unsigned escaped_byte(std::string_view text) {
  if (text.size() < 4 || text.front() != '\\') return 0;
  unsigned byte = 0;
  const char* const end = text.data() + 4;
  return std::from_chars(text.data() + 1, end, byte, 8).ptr == end ? byte : 0;
}

/// nvcc writes each byte of a non-ASCII letter as an octal escape, and ptxas copies that into line
/// tables. Only a run that looks like UTF-8 is decoded, since a Windows folder may be called `303`.
std::string with_letters_unescaped(std::string_view text) {
  const auto continues = [](unsigned byte) { return byte >= 0x80 && byte < 0xC0; };
  std::string plain;
  for (bool in_letter = false; !text.empty();) {
    const unsigned byte = escaped_byte(text);
    in_letter = continues(byte)
                    ? in_letter
                    : byte >= 0xC0 && byte <= 0xFF && continues(escaped_byte(text.substr(4)));
    plain += in_letter ? static_cast<char>(byte) : text.front();
    text.remove_prefix(in_letter ? 4 : 1);
  }
  return plain;
}

}  // namespace

std::string Path::system_string() const {
  return on_windows ? replace_all(string(), "/", "\\") : string();
}

Path Path::lexically_normal() const {
  const Path normal = native_.lexically_normal();
  if constexpr (on_windows) {
    if (names_a_server(string()) && !names_a_server(normal.string())) return "/" + normal.string();
  }
  return normal;
}

bool Path::is_within(const Path& folder) const {
  const std::filesystem::path relative = native_.lexically_relative(folder.native_);
  return !folder.empty() && !relative.empty() && *relative.begin() != "..";
}

Path& Path::operator/=(const Path& below) {
  if (on_windows && names_a_server(below.string())) return *this = below;
  native_ /= below.native_;
  return *this;
}

bool starts_with_drive(std::string_view path) {
  if (path.size() < 3 || path[1] != ':' || (path[2] != '/' && path[2] != '\\')) return false;
  return (path[0] >= 'A' && path[0] <= 'Z') || (path[0] >= 'a' && path[0] <= 'z');
}

bool is_absolute_anywhere(std::string_view path) {
  return path.starts_with('/') || path.starts_with("\\\\") || starts_with_drive(path);
}

bool is_named_like_source(std::string_view name) {
  constexpr auto endings =
      std::to_array<std::string_view>({"cu", "cuh", "c", "cc", "cpp", "cxx", "h", "hh", "hpp",
                                       "hxx", "inc", "inl", "ipp", "tcc", "tpp", "cuinl"});
  const auto dot = name.rfind('.');
  return dot != std::string_view::npos && is_among(lower(name.substr(dot + 1)), endings);
}

std::size_t bytes_of_folders_in(std::string_view bytes) {
  constexpr std::size_t longest = 16384;
  constexpr auto none = std::string_view::npos;
  if (bytes.size() > longest || bytes.find('\0') + 1 != bytes.size()) return 0;
  const auto is_in_path = [](char c) {
    return is_name_char(c) || c == '.' || c == '-' || c == '+';
  };
  std::size_t total = 0;
  std::size_t start = none;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (bytes[i] != '/' && bytes[i] != '\\') continue;
    if (start == none) {
      for (start = i; start > 0 && is_in_path(bytes[start - 1]);) --start;
    }
    // A folder's name may hold spaces, so only the name of a source ends a path.
    const std::size_t end = bytes.find_first_of(std::string_view("/\\:,()\"'\n\0", 10), i + 1);
    const auto words = split(bytes.substr(i + 1, end - i - 1), ' ');
    if (bytes[end] != '/' && bytes[end] != '\\' && std::ranges::any_of(words, is_named_like_source))
      total += i + 1 - std::exchange(start, none);
  }
  return total;
}

std::string noted_path(std::string_view folder, std::string_view name) {
  std::string path(name);
  if (!folder.empty() && !is_absolute_anywhere(name)) path = std::string(folder) + "/" + path;
  path = with_letters_unescaped(path);
  const bool on_a_server = path.starts_with("\\\\");
  std::size_t root = on_a_server ? 1 : 0;
  if (starts_with_drive(path)) root = 2;
  if (root > 0) path = replace_all(path, "\\", "/");
  // ptxas leaves each backslash doubled, and Windows would take a pair for the start of a server.
  while (root > 0 && path.compare(root, 2, "//") == 0) path.erase(root, 1);
  if (root == 2 && path[0] >= 'a') path[0] = static_cast<char>(path[0] - 'a' + 'A');
  if (root == 0 && path.starts_with('/')) return resolve(path, {});
  return path.substr(0, root) + Path(path.substr(root)).lexically_normal().string();
}

}  // namespace cuda_budget
