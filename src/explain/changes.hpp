// Differences between two builds, in words.
#pragma once

#include <optional>
#include <string>

#include "model/report.hpp"

namespace cuda_budget {

/// "58 to 80 registers", "largest block 1,024 to 768", "stack 16 to 64 bytes".
std::string describe(const FigureChange& change);
/// All of a kernel's changed figures, or its figures if it is new.
std::string describe(const KernelChange& change);
/// "more copies: 2 to 3", "grown from 4,000".
std::string describe(const SymbolChange& change);
/// "+24,000", "-8".
std::string signed_difference(Size before, Size after);

/// Set if the two sides were built by different toolkits.
std::optional<std::string> toolkit_change(const Diff& diff);

}  // namespace cuda_budget
