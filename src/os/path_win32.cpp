#include "os/path.hpp"

#include <algorithm>

#include "os/win32.hpp"

namespace cuda_budget {

std::wstring widen(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  wide.resize(static_cast<std::size_t>(
      ::MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size)));
  return wide;
}

std::string narrow(std::wstring_view text) {
  std::string bytes(3 * text.size(), '\0');
  const int size = static_cast<int>(text.size());
  bytes.resize(static_cast<std::size_t>(::WideCharToMultiByte(
      CP_UTF8, 0, text.data(), size, bytes.data(), 3 * size, nullptr, nullptr)));
  return bytes;
}

Path::Path(std::string_view text) {
  std::wstring wide = widen(text);
  // Paths are compared letter by letter, and tools write a drive in either case.
  if (starts_with_drive(text)) ::CharUpperBuffW(wide.data(), 1);
  native_ = std::move(wide);
}

std::string Path::string() const {
  std::string text = narrow(native_.native());
  std::ranges::replace(text, '\\', '/');
  return text;
}

}  // namespace cuda_budget
