#include "support/per_thread.hpp"

namespace cuda_budget {
namespace {

thread_local ThreadScope* scope_of_thread = nullptr;

}  // namespace

ThreadScope::ThreadScope() { scope_of_thread = this; }

ThreadScope::~ThreadScope() {
  scope_of_thread = nullptr;
  for (const auto& work : at_end_) work();
}

void at_thread_end(std::function<void()> work) {
  if (scope_of_thread != nullptr) scope_of_thread->at_end_.push_back(std::move(work));
}

}  // namespace cuda_budget
