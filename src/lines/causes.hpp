// Gathers the rows of single lines into causes that an author knows: variables and inlined
// functions.
#pragma once

#include <vector>

#include "model/where.hpp"
#include "source/variables.hpp"

namespace cuda_budget {

/// `word` is the amount of one register: 1, or 4 for rows of bytes. The largest rows come first,
/// and the sum stays the same.
std::vector<WhereRow> gathered_by_cause(std::vector<WhereRow> rows, Size word,
                                        const VariableFinder& source);

}  // namespace cuda_budget
