#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuda_budget {

struct ArchiveMember {
  std::string name;        ///< in a thin archive, a path relative to the archive
  std::string_view bytes;  ///< empty in a thin archive
};

bool is_archive(std::string_view bytes);
bool is_thin_archive(std::string_view bytes);
std::vector<ArchiveMember> read_archive(std::string_view bytes);

}  // namespace cuda_budget
