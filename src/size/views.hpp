// Sums a ledger into the views that people read.
#pragma once

#include <functional>

#include "size/ledger.hpp"

namespace cuda_budget {

/// Narrows the views, and their total with them. An empty function lets everything through.
struct SizeFilter {
  std::function<bool(const FatbinEntry&)> covers_image;
  std::function<bool(std::string_view)> covers_kernel;
};

/// Fills in all but the savings.
DeviceSize size_of(const SizeLedger& ledger, const SizeFilter& filter = {});

/// Returns the sum of the sizes, as of one file. Savings are of one build, and so are left out.
DeviceSize sum_of(const std::vector<const DeviceSize*>& sizes);

}  // namespace cuda_budget
