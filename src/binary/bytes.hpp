// Bounds-checked access to input. No reader does pointer arithmetic of its own.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "support/error.hpp"
#include "support/limits.hpp"

namespace cuda_budget {

static_assert(std::endian::native == std::endian::little, "CUDA binaries are little-endian");

/// `what` names the thing being read, for the error.
inline std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size,
                              std::string_view what) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    fail("truncated or damaged: {} lies past the end", what);
  }
  return bytes.substr(offset, size);
}

/// Returns where `part`, which is a view into `whole`, starts.
inline std::size_t offset_in(std::string_view whole, std::string_view part) {
  return static_cast<std::size_t>(part.data() - whole.data());
}

template <class Integer>
Integer load(std::string_view bytes, std::uint64_t offset, std::string_view what) {
  Integer value{};
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the slice has just this size
  std::memcpy(&value, slice(bytes, offset, sizeof value, what).data(), sizeof value);
  return value;
}

/// The NUL-terminated string at `offset` of a string table.
inline std::string_view string_at(std::string_view table, std::uint64_t offset) {
  if (offset >= table.size()) fail("truncated or damaged: a name lies past its table");
  const std::string_view window = table.substr(offset, limits::name_bytes + 1);
  const std::string_view name = window.substr(0, window.find('\0'));
  if (name.size() > limits::name_bytes) {
    fail("a name is longer than the limit of {} bytes", limits::name_bytes);
  }
  return name;
}

inline std::uint64_t plausible_size(std::uint64_t size) {
  if (size > limits::declared_bytes) fail("damaged: it declares a size of {} bytes", size);
  return size;
}

}  // namespace cuda_budget
