// The version of a CUDA toolkit.
#pragma once

#include <compare>
#include <optional>
#include <string_view>

#include "support/text.hpp"

namespace cuda_budget {

struct Version {
  std::uint64_t major = 0;
  std::uint64_t minor = 0;

  /// Reads "13.0". Anything else gives no version.
  static std::optional<Version> parse(std::string_view text) {
    const auto parts = split(text, '.');
    const auto first = parse_number(parts.front());
    const auto second = parts.size() > 1 ? parse_number(parts[1]) : std::nullopt;
    return first && second ? std::optional(Version{*first, *second}) : std::nullopt;
  }
  auto operator<=>(const Version&) const = default;
};

/// The toolkit that made some code. It has no value where the code does not tell.
using Toolkit = std::optional<Version>;

/// Whether the toolkit is known, and is older than `version`.
inline bool toolkit_before(const Toolkit& toolkit, const Version& version) {
  return toolkit && *toolkit < version;
}

}  // namespace cuda_budget
