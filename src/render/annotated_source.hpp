// A kernel's source with the figures of each line, for `why --lines`.
#pragma once

#include "render/sections.hpp"

namespace cuda_budget {

/// Gives a section to each file, and a last one to the memory that each line touches.
Sections annotated_source(const std::vector<LineActivity>& lines, std::size_t width);

}  // namespace cuda_budget
