// Gives findings and their notes the source line that each stands at, and a column in it.
#pragma once

#include <vector>

#include "lines/line_activity.hpp"
#include "model/report.hpp"

namespace cuda_budget {

/// The column is that of the first name which the message gives and the line holds. Without such a
/// name, it is that of the line's first word.
void add_quotes(std::vector<Finding>& findings, const LineReader& line_at);

}  // namespace cuda_budget
