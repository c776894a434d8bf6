#include "os/console.hpp"

#include "os/win32.hpp"
#include "support/text.hpp"

namespace cuda_budget {
namespace {

HANDLE handle_of(Stream stream) {
  return ::GetStdHandle(stream == Stream::output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

/// A console would read bytes in its own code page. Files and pipes get UTF-8.
bool write_to_console(Stream stream, std::string_view text) {
  DWORD count = 0;
  if (!::GetConsoleMode(handle_of(stream), &count)) return false;
  const std::wstring wide = widen(text);
  ::WriteConsoleW(handle_of(stream), wide.data(), static_cast<DWORD>(wide.size()), &count, nullptr);
  return true;
}

}  // namespace

void print(Stream stream, std::string_view text) {
  if (!write_to_console(stream, text)) write_all(handle_of(stream), text);
}

void print_result(std::string_view text) {
  if (!write_to_console(Stream::output, text)) write_result(handle_of(Stream::output), text);
}

bool is_terminal(Stream stream) {
  // A console counts only if it can be made to follow escape sequences.
  DWORD mode = 0;
  return ::GetConsoleMode(handle_of(stream), &mode) &&
         ::SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

std::optional<std::size_t> terminal_columns(Stream stream) {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!::GetConsoleScreenBufferInfo(handle_of(stream), &screen)) return std::nullopt;
  return static_cast<std::size_t>(screen.dwSize.X);
}

bool wants_colour(Stream stream) { return environment("NO_COLOR").empty() && is_terminal(stream); }

}  // namespace cuda_budget
