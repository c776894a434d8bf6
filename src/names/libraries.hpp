// What the names of Kokkos, CUB, Thrust and libcu++ tell about a symbol.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cuda_budget {

/// Whether this is the outermost namespace of a template library.
bool is_library_namespace(std::string_view word);

/// The inline namespaces of CUB and Thrust hold a version of six digits, then the architectures.
bool is_library_tag(std::string_view word);
/// `cub::CUB_300001_SM_800::scan` gives `cub::scan`, and `cuda::std::__4::plus` `cuda::std::plus`.
std::string without_version_tags(std::string_view name);

/// Whether this is a tiny object such as `thrust::device`, which an #include brings by itself.
bool is_tag_object(std::string_view name, std::uint64_t bytes);
/// Whether this is a tag object or one of Kokkos's variables, which a user cannot change.
bool is_library_variable(std::string_view name, std::uint64_t bytes);
/// Whether this is the empty kernel that CUB puts in every file, to ask which PTX was loaded.
bool is_placeholder_kernel(std::string_view name);

}  // namespace cuda_budget
