#include "support/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "support/trace.hpp"

namespace cuda_budget {

void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work) {
  // Each thread may hold an unpacked cubin, and the rest of the build wants cores too.
  constexpr std::size_t most_threads = 4;
  static thread_local bool in_pool = false;
  const std::size_t threads =
      in_pool || count < 2
          ? 1
          : std::min<std::size_t>({count, std::thread::hardware_concurrency(), most_threads});
  std::vector<std::exception_ptr> faults(count);
  std::atomic<std::size_t> next = 0;
  const auto drain = [&] {
    const bool was_in_pool = std::exchange(in_pool, in_pool || threads > 1);
    for (std::size_t i = next++; i < count; i = next++) {
      try {
        work(i);
      } catch (...) {
        faults[i] = std::current_exception();
      }
    }
    in_pool = was_in_pool;
  };
  {
    std::vector<std::jthread> helpers;
    try {
      while (helpers.size() + 1 < threads) helpers.emplace_back(drain);
    } catch (const std::system_error& error) {
      trace("going on with fewer threads: {}", error.what());
    }
    drain();
  }
  for (const auto& fault : faults) {
    if (fault) std::rethrow_exception(fault);
  }
}

}  // namespace cuda_budget
