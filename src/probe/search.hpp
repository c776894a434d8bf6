// How far the search for fixes goes.
#pragma once

#include <vector>

#include "budget/judge.hpp"

namespace cuda_budget {

/// A target's figures, and what they are held against.
struct BudgetedTarget {
  const Measured* measured = nullptr;
  const Criteria* criteria = nullptr;
};

struct Search {
  /// A wide search tries every edit, for every failure. Any other tries the likeliest few.
  bool is_wide = false;
  /// The build's other targets, whose budgets an edit to a shared file must not break.
  std::vector<BudgetedTarget> neighbours = {};
};

}  // namespace cuda_budget
