// The trace says what the programs did that their output does not show: each probe, each input
// and its outcome, and each error that was not fatal. It goes to standard error.
#pragma once

#include <string_view>
#include <utility>

#include "support/text.hpp"

namespace cuda_budget {

/// Turns the trace on, as `--verbose` does. `CUDA_BUDGET_TRACE=1` in the environment does the same.
void enable_trace();
bool is_tracing();
void write_trace(std::string_view text);

/// Writes one line if the trace is on. Any thread may call it.
template <class... Args>
void trace(fmt::format_string<Args...> format, Args&&... args) {
  if (is_tracing()) write_trace(formatted(format, std::forward<Args>(args)...));
}

}  // namespace cuda_budget
