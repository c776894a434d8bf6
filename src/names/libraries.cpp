#include "names/libraries.hpp"

#include <algorithm>
#include <array>

#include "names/demangle.hpp"
#include "support/lists.hpp"
#include "support/text.hpp"

namespace cuda_budget {
namespace {

/// The inline namespace of libcu++ holds only the version of its ABI.
bool is_abi_tag(std::string_view word) {
  return word.starts_with("__version_bump_ver") ||
         (word.size() > 2 && word.starts_with("__") &&
          leading_digits(word.substr(2)) == word.size() - 2);
}

bool lies_within(std::string_view name, std::string_view scope) {
  // A project may wrap CUB and Thrust in a namespace of its own.
  const auto at = name.find(scope);
  return at == 0 || (at != std::string_view::npos && name[at - 1] == ':' && at < name.find('<'));
}

}  // namespace

bool is_library_namespace(std::string_view word) {
  return is_among(
      word, std::to_array<std::string_view>({"std", "cuda", "thrust", "cub", "cute", "Kokkos"}));
}

bool is_library_tag(std::string_view word) {
  constexpr auto starts = std::to_array<std::string_view>({"CUB_", "THRUST_", "_V_"});
  return std::ranges::any_of(starts, [&](std::string_view start) {
    return word.starts_with(start) && leading_digits(word.substr(start.size())) >= 6;
  });
}

std::string without_version_tags(std::string_view name) {
  std::string result;
  result.reserve(name.size());
  for (auto end = name.find("::"); end != std::string_view::npos; end = name.find("::")) {
    const std::string_view word = name.substr(0, end);
    const bool is_tag = result.ends_with("::") && (is_library_tag(word) || is_abi_tag(word)) &&
                        std::ranges::all_of(word, is_name_char);
    if (!is_tag) result += name.substr(0, end + 2);
    name.remove_prefix(end + 2);
  }
  return result += name;
}

bool is_tag_object(std::string_view name, std::uint64_t bytes) {
  // Most are empty, but the libcu++ of CUDA 12.0 also brings a table of 16 bytes.
  constexpr std::uint64_t largest = 16;
  if (name.starts_with("cuda::std::")) return bytes <= largest;
  return bytes == 1 && (name.starts_with("cuda::") || name.starts_with("nv::") ||
                        name.starts_with("std::") || name.starts_with("cooperative_groups::") ||
                        lies_within(name, "thrust::") || lies_within(name, "cub::"));
}

bool is_library_variable(std::string_view name, std::uint64_t bytes) {
  return is_tag_object(name, bytes) || name.starts_with("kokkos_impl_") ||
         name.starts_with("Kokkos::") || name.starts_with("desul::");
}

bool is_placeholder_kernel(std::string_view name) {
  return name.ends_with("::EmptyKernel<void>") && lies_within(name, "cub::");
}

}  // namespace cuda_budget
