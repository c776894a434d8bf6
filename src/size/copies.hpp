// Kernels and tables that were compiled into several files of one binary.
#pragma once

#include <map>
#include <set>

#include "size/views.hpp"

namespace cuda_budget {

/// The owners that would leave each image if only the first file kept its copy.
using Surplus = std::map<const StoredImage*, std::set<Index>>;

struct FoundCopies {
  std::vector<CopiedSymbol> rows;  ///< The largest saving comes first.
  Surplus kernels;
  Surplus tables;
};

FoundCopies find_copies(const SizeLedger& ledger, const SizeFilter& filter = {});

}  // namespace cuda_budget
