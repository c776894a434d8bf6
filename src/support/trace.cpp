#include "support/trace.hpp"

#include <atomic>
#include <cstdio>

#include "support/text.hpp"

namespace cuda_budget {
namespace {

std::atomic<bool>& trace_switch() {
  static std::atomic<bool> on = switch_in_environment("CUDA_BUDGET_TRACE").value_or(false);
  return on;
}

}  // namespace

void enable_trace() { trace_switch() = true; }
bool is_tracing() { return trace_switch(); }

void write_trace(std::string_view text) {
  std::fputs(formatted("cuda-budget: trace: {}\n", printable(text)).c_str(), stderr);
}

}  // namespace cuda_budget
