#include "os/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include "os/posix.hpp"
#include "support/text.hpp"

namespace cuda_budget {
namespace {

int descriptor_of(Stream stream) {
  return stream == Stream::output ? STDOUT_FILENO : STDERR_FILENO;
}

}  // namespace

void print(Stream stream, std::string_view text) { write_all(descriptor_of(stream), text); }
void print_result(std::string_view text) { write_result(STDOUT_FILENO, text); }

bool is_terminal(Stream stream) { return ::isatty(descriptor_of(stream)) == 1; }

std::optional<std::size_t> terminal_columns(Stream stream) {
  winsize size{};
  if (::ioctl(descriptor_of(stream), TIOCGWINSZ, &size) != 0 || size.ws_col == 0)
    return std::nullopt;
  return size.ws_col;
}

bool wants_colour(Stream stream) {
  return is_terminal(stream) && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
}

}  // namespace cuda_budget
