// Recognises ptxas's performance warnings. It prints them with or without `-v`.
#pragma once

#include <optional>
#include <string_view>

#include "model/toolchain_log.hpp"

namespace cuda_budget {

/// Returns the warning that one line of a compiler's output holds, if it holds one.
std::optional<PerfWarning> parse_perf_warning(std::string_view line);

/// Returns the error that one line holds, if it is a warning about a function's spills, stack or
/// performance that `-Werror` has made an error of.
std::optional<ToolchainMessage> parse_promoted_warning(std::string_view line);

}  // namespace cuda_budget
