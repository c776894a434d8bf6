#include "inputs/package.hpp"
#include "support/error.hpp"

namespace cuda_budget {

Packing unpack(const Path& package, const Path& /*folder*/, const PackageLimits& /*limits*/) {
  fail("{}: packages cannot be read on Windows. Unpack it, and name the folder", package.string());
}

Size packed_size_of(const std::vector<std::string_view>& /*pieces*/, Packing /*packing*/) {
  fail("packages cannot be read on Windows");
}

}  // namespace cuda_budget
