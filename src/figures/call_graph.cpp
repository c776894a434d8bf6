#include "figures/call_graph.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_set>

namespace cuda_budget {

std::vector<Index> Paths::from(Index start) const {
  std::vector<Index> path{start};
  std::unordered_set<Index> seen;
  while (const auto step = next[path.back()]) {
    if (endless[start] && !seen.insert(path.back()).second) break;
    path.push_back(*step);
  }
  return path;
}

CallGraph::CallGraph(std::vector<std::vector<Index>> calls)
    : calls_(std::move(calls)), callers_(calls_.size()), last_visit_(calls_.size()) {
  for (Index caller = 0; caller < calls_.size(); ++caller) {
    for (const Index callee : calls_[caller]) callers_[callee].push_back(caller);
  }
}

// From the heaviest nodes down, each claims the callers that nothing heavier has claimed.
Paths CallGraph::heaviest_node(const std::vector<Size>& weights) const {
  Paths paths{weights, std::vector<std::optional<Index>>(weights.size()),
              std::vector<bool>(weights.size())};
  std::vector<Index> order(weights.size());
  std::iota(order.begin(), order.end(), Index{0});
  std::ranges::stable_sort(order, [&](Index a, Index b) { return weights[a] > weights[b]; });
  std::vector<bool> claimed(weights.size());
  std::vector<Index> queue;
  for (std::size_t i = 0; i < order.size();) {
    const Size weight = weights[order[i]];
    queue.clear();
    for (; i < order.size() && weights[order[i]] == weight; ++i) {
      if (!claimed[order[i]]) queue.push_back(order[i]);
      claimed[order[i]] = true;
    }
    for (std::size_t head = 0; head < queue.size(); ++head) {
      for (const Index caller : callers_[queue[head]]) {
        if (claimed[caller]) continue;
        claimed[caller] = true;
        paths.total[caller] = weight;
        paths.next[caller] = queue[head];
        queue.push_back(caller);
      }
    }
  }
  return paths;
}

// A node is finished once all its callees are. Those that never are lead into a cycle.
Paths CallGraph::heaviest_path(const std::vector<Size>& weights) const {
  Paths paths{weights, std::vector<std::optional<Index>>(weights.size()),
              std::vector<bool>(weights.size(), true)};
  std::vector<std::size_t> unfinished(weights.size());
  std::vector<Index> ready;
  for (Index node = 0; node < calls_.size(); ++node) {
    unfinished[node] = calls_[node].size();
    if (unfinished[node] == 0) ready.push_back(node);
  }
  while (!ready.empty()) {
    const Index node = ready.back();
    ready.pop_back();
    paths.endless[node] = false;
    for (const Index caller : callers_[node]) {
      if (weights[caller] + paths.total[node] > paths.total[caller]) {
        paths.total[caller] = weights[caller] + paths.total[node];
        paths.next[caller] = node;
      }
      if (--unfinished[caller] == 0) ready.push_back(caller);
    }
  }
  for (Index node = 0; node < calls_.size(); ++node) {
    if (!paths.endless[node]) continue;
    paths.next[node] =
        *std::ranges::find_if(calls_[node], [&](Index callee) { return paths.endless[callee]; });
  }
  return paths;
}

std::vector<bool> CallGraph::leads_to(const std::vector<bool>& marked) const {
  std::vector<bool> leads = marked;
  std::vector<Index> pending;
  for (Index node = 0; node < marked.size(); ++node) {
    if (marked[node]) pending.push_back(node);
  }
  while (!pending.empty()) {
    const Index node = pending.back();
    pending.pop_back();
    for (const Index caller : callers_[node]) {
      if (!leads[caller]) pending.push_back(caller);
      leads[caller] = true;
    }
  }
  return leads;
}

std::vector<Index> CallGraph::reach(Index start, const std::vector<bool>& allowed) {
  std::vector<Index> reached{start};
  last_visit_[start] = ++visits_;
  for (std::size_t head = 0; head < reached.size(); ++head) {
    for (const Index callee : calls_[reached[head]]) {
      if (!allowed[callee] || last_visit_[callee] == visits_) continue;
      last_visit_[callee] = visits_;
      reached.push_back(callee);
    }
  }
  return reached;
}

}  // namespace cuda_budget
