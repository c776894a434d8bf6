// Questions about a directed graph. Nothing here recurses, and building an answer for all nodes
// takes time in proportion to the edges.
#pragma once

#include <optional>
#include <vector>

#include "model/image.hpp"

namespace cuda_budget {

/// For each node, a total and the callee to follow to see where it comes from.
struct Paths {
  std::vector<Size> total;
  std::vector<std::optional<Index>> next;
  std::vector<bool> endless;  ///< it leads into a cycle

  /// From `start` to the end, or to the first node that comes round again.
  [[nodiscard]] std::vector<Index> from(Index start) const;
};

class CallGraph {
 public:
  explicit CallGraph(std::vector<std::vector<Index>> calls);

  /// The heaviest node that each node can reach, by the fewest calls.
  [[nodiscard]] Paths heaviest_node(const std::vector<Size>& weights) const;
  /// The path from each node whose weights add up to most.
  [[nodiscard]] Paths heaviest_path(const std::vector<Size>& weights) const;
  /// Which nodes can reach a marked one, or are marked.
  [[nodiscard]] std::vector<bool> leads_to(const std::vector<bool>& marked) const;
  /// The nodes that `start` reaches, itself first, going only through those in `allowed`.
  std::vector<Index> reach(Index start, const std::vector<bool>& allowed);

 private:
  std::vector<std::vector<Index>> calls_;
  std::vector<std::vector<Index>> callers_;
  std::vector<std::size_t> last_visit_;
  std::size_t visits_ = 0;
};

}  // namespace cuda_budget
