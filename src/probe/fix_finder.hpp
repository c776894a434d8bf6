// Chooses changes that could bring a kernel within its budget, and keeps those that do when tried.
#pragma once

#include <vector>

#include "probe/line_finder.hpp"
#include "probe/referee.hpp"

namespace cuda_budget {

/// A kernel on one architecture. The inquiry is null where the kernel is within its budget.
struct KernelBuild {
  Referee referee;
  Inquiry* inquiry = nullptr;
};

/// One source serves every architecture, so a change is a fix only if it holds for all `builds`.
/// The first is the worst, and its inquiry must hold everything but `fixes` and `in_vain`.
void find_fixes(LineFinder& finder, const std::vector<KernelBuild>& builds);

}  // namespace cuda_budget
