// The part of console.hpp that is the same on every system.
#include "os/console.hpp"

#include "support/text.hpp"

namespace cuda_budget {

void print_notice(std::string_view text) {
  print(Stream::error, formatted("cuda-budget: {}\n", printable(text)));
}

void print_warning(std::string_view text) { print_notice(formatted("warning: {}", text)); }
void print_error(std::string_view text) { print_notice(formatted("error: {}", text)); }

}  // namespace cuda_budget
