// What the Windows sources of this folder share. Nothing outside os/ includes it.
#pragma once

#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <string>
#include <string_view>
#include <utility>

namespace cuda_budget {

/// These convert between UTF-8 and UTF-16. What is not valid becomes U+FFFD.
std::wstring widen(std::string_view text);
std::string narrow(std::wstring_view text);

/// Returns the system's words for an error.
std::string error_text(DWORD code = ::GetLastError());

/// Writes all of `text`. If the handle refuses, it returns false and leaves the cause with the
/// system.
bool write_all(HANDLE handle, std::string_view text);
/// Writes what the user asked for, and throws if that fails. A reader that has left is no error.
void write_result(HANDLE handle, std::string_view text);

/// Owns a handle. It is empty if the call that should have made the handle failed.
class Handle {
 public:
  Handle() = default;
  explicit Handle(HANDLE handle) : handle_(handle == INVALID_HANDLE_VALUE ? nullptr : handle) {}
  Handle(Handle&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Handle() {
    if (handle_ != nullptr) ::CloseHandle(handle_);
  }
  explicit operator bool() const { return handle_ != nullptr; }
  [[nodiscard]] HANDLE get() const { return handle_; }

 private:
  HANDLE handle_ = nullptr;
};

}  // namespace cuda_budget
