// The one thread pool.
#pragma once

#include <cstddef>
#include <functional>

namespace cuda_budget {

/// Calls `work(i)` for each i below `count`, on a few threads, and rethrows what the lowest i
/// threw. Pools do not nest: a call from inside `work` does all its work on the calling thread.
void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace cuda_budget
