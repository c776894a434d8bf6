// Values of which each thread has its own. `thread_local` cannot hold them: MinGW frees a thread's
// storage before it runs the destructors of what lay there.
#pragma once

#include <functional>
#include <utility>
#include <vector>

namespace cuda_budget {

/// Has `work` run when the calling thread leaves its ThreadScope. The main thread has none, so its
/// values last as long as the program.
void at_thread_end(std::function<void()> work);

/// A thread's function makes one of these first.
class ThreadScope {
 public:
  ThreadScope();
  ~ThreadScope();
  ThreadScope(const ThreadScope&) = delete;
  ThreadScope& operator=(const ThreadScope&) = delete;

 private:
  friend void at_thread_end(std::function<void()> work);
  std::vector<std::function<void()>> at_end_;
};

/// Returns the calling thread's own Value. `Owner` tells apart two uses of one type.
template <class Value, class Owner = Value>
Value& of_this_thread() {
  thread_local Value* value = nullptr;
  if (value == nullptr) {
    value = new Value();
    at_thread_end([] { delete std::exchange(value, nullptr); });
  }
  return *value;
}

}  // namespace cuda_budget
