#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cuda_budget {

struct ArchiveMember {
  std::string name;        ///< in a thin archive, a path relative to the archive
  std::string_view bytes;  ///< empty in a thin archive
  /// As a thin archive gives it: 60 bytes before the content, even where a BSD name lies between.
  std::uint64_t header_at = 0;
  /// If this is set, `name` is another archive, and the member's header lies at this place in it.
  std::optional<std::uint64_t> nested_at = std::nullopt;
};

bool is_archive(std::string_view bytes);
bool is_thin_archive(std::string_view bytes);
std::vector<ArchiveMember> read_archive(std::string_view bytes);

}  // namespace cuda_budget
