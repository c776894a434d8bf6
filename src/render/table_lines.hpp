// Lays out a table for the terminal, within the width of a screen.
#pragma once

#include "render/text.hpp"

namespace cuda_budget {

/// Returns the titles and then each row. A row that is too long holds a line break.
Words table_lines(const Table& table, const TextStyle& style);

}  // namespace cuda_budget
