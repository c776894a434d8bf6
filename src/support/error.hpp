// The one exception that the programs throw and catch.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "support/text.hpp"

namespace cuda_budget {

enum class ErrorKind : std::uint8_t {
  bad_input,     ///< The input is wrong, or a system call failed.
  newer_format,  ///< A stored file is sound, but a later release wrote it.
};

/// The message is meant for the user. Code that must tell errors apart looks at kind().
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, ErrorKind kind = ErrorKind::bad_input)
      : std::runtime_error(message), kind_(kind) {}

  [[nodiscard]] ErrorKind kind() const { return kind_; }
  /// Returns the same error with "<place>: " before its message.
  [[nodiscard]] Error within(std::string_view place) const {
    return Error(formatted("{}: {}", place, what()), kind_);
  }

 private:
  ErrorKind kind_;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(formatted(format, std::forward<Args>(args)...));
}

}  // namespace cuda_budget
