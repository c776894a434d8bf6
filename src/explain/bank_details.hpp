// The breakdown of a constant bank, or of static device memory.
#pragma once

#include <string>
#include <vector>

#include "figures/symbol_groups.hpp"
#include "model/report.hpp"

namespace cuda_budget {

/// Returns a table of the `most` largest symbols, whose rows add up to the total.
Table bank_table(const Report& report, const Module& module, Resource resource, std::size_t most);
/// Returns the best advice, and says where toolkit symbols come from.
std::vector<Note> bank_notes(const Report& report, const Module& module, Resource resource);

/// Gives "physics: fluid.cu", or "libvendor.a(vendor.o)" for what the project did not compile.
std::string describe_origin(const Origin& origin);

/// Returns the line of the symbol that has grown most, or else of the largest. For a symbol of the
/// toolkit, that is the line which includes its header.
std::optional<Location> leading_symbol_place(const Report& report, const Module& module,
                                             Resource resource);

}  // namespace cuda_budget
