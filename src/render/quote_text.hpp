// A source line under a message, as compilers show it.
#pragma once

#include "render/text.hpp"

namespace cuda_budget {

/// Shows the line after its number, and marks the name in it. A line that is too long keeps the
/// part around that name.
std::string quote_text(const Location& at, const Quote& quote, const TextStyle& style);

}  // namespace cuda_budget
