// How far the searches for fixes and for culprits go.
#pragma once

#include <vector>

#include "blame/blame.hpp"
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
  /// With none, Git is not run. The whole search takes the place of that for fixes.
  std::optional<Blamer::Effort> blame = std::nullopt;
  std::string since = {};  ///< The revision that the user wants it to start from.

  [[nodiscard]] bool blames_all() const { return blame == Blamer::Effort::whole; }
  /// Whether the user has asked for a search, which then has no time limit.
  [[nodiscard]] bool is_asked_for() const { return is_wide || blames_all(); }
};

}  // namespace cuda_budget
