#include "inputs/package.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace cuda_budget {

bool is_package(const Path& file) {
  constexpr auto endings =
      std::to_array<std::string_view>({".whl", ".conda", ".deb", ".zip", ".tar", ".tgz", ".tar.gz",
                                       ".tar.bz2", ".tar.xz", ".tar.zst"});
  const std::string name = lower(file.filename().string());
  return std::ranges::any_of(endings, [&](auto ending) { return name.ends_with(ending); });
}

}  // namespace cuda_budget
