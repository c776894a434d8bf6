// The rows that a kernel's figure was traced to, as tables.
#pragma once

#include <string>
#include <vector>

#include "model/compiler.hpp"
#include "model/report.hpp"

namespace cuda_budget {

/// Returns a table of the `most` largest lines, whose rows add up to the total. `resource` is what
/// the amounts count.
Table where_table(const std::vector<WhereRow>& rows, Resource resource, std::size_t most);

/// Gives "k.cu:12", for a place within a sentence.
std::string brief_place(const Location& at);

/// Gives "mix<24> at k.cu:12" or "a loop at k.cu:4", or nothing if the row is held across neither.
std::string held_text(const WhereRow& row);

/// Says why lines or fixes are missing, and how to get them. It continues "..., because ".
std::string obstacle_text(Obstacle obstacle, Compiler compiler);

}  // namespace cuda_budget
