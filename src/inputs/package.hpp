// Wheels, conda packages, Debian packages and tarballs, through libarchive. Windows has none of
// this.
#pragma once

#include <string_view>
#include <vector>

#include "model/arch.hpp"
#include "os/files.hpp"

namespace cuda_budget {

/// The name decides, since a `.deb` starts as a static library does.
bool is_package(const Path& file);

enum class Packing : std::uint8_t { none, deflate, bzip2, xz, zstd };

struct PackageLimits {
  Size bytes = Size{32} << 30U;
  Size members = 1'000'000;
  unsigned depth = 3;
};

/// Writes the members that may hold device code, or describe it, as plain files below `folder`, and
/// returns how they were packed. It throws if the package is damaged or past a limit.
Packing unpack(const Path& package, const Path& folder, const PackageLimits& limits = {});

/// Returns about how many bytes the pieces take when they are packed that way.
Size packed_size_of(const std::vector<std::string_view>& pieces, Packing packing);

}  // namespace cuda_budget
