// The changes that would make the device code smaller, each with what it saves and what it costs.
#pragma once

#include <optional>
#include <vector>

#include "size/recompression.hpp"

namespace cuda_budget {

/// Whether the unit is the project's own, and was compiled with `-G`.
bool is_built_for_debugging(const StoredUnit& unit);

/// Returns the savings that are worth a change, largest first, and then those that were not tried.
/// `without_debug` is what compiling without `-G` saves, if that was tried. Code that a change to
/// the project would not reach is left out. Link inputs are never a saving, as the runtime needs
/// them.
std::vector<Saving> find_savings(const SizeLedger& ledger, const TrialAllowance& allowance,
                                 const std::optional<SizeTrial>& without_debug = std::nullopt);

}  // namespace cuda_budget
