// Decides which is which among kernels or modules that their names cannot tell apart, such as the
// lambdas of one function after another was put between them.
//
// One whose machine code has not changed is taken to be itself, and failing that one whose figures
// have not. What is still open is decided against the build, so that no growth hides: the lightest
// newcomers count as new, and the heaviest of the earlier ones as removed.
#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "model/resource.hpp"

namespace cuda_budget {

struct Lookalike {
  std::string_view name;  ///< It holds no number that an edit elsewhere could shift.
  const PerResource<Figure>* figures = nullptr;
  bool is_lambda = false;               ///< Lambdas are listed in the order of the source text.
  std::string_view code_checksum = {};  ///< This is empty if it is not known.
};

/// Each pair holds a position in the earlier list, and one in the later list.
using Pairs = std::vector<std::pair<std::size_t, std::size_t>>;

/// Both lists are sorted by name. Every entry of the shorter list gets a partner.
Pairs pair_lookalikes(const std::vector<Lookalike>& before, const std::vector<Lookalike>& after);

}  // namespace cuda_budget
