// The experiment whose figure is the stored size of device code. That needs whole objects, with the
// code for every architecture.
#pragma once

#include <map>

#include "experiment/variant.hpp"
#include "size/ledger.hpp"

namespace cuda_budget {

/// Compiles units of the ledger with their variants, and repeats the device links that take them.
/// Each of these units must have a CUDA compiler's command.
///
/// It returns the bytes that those units and the links' results then store. A unit is left out if
/// its variant was not built, or if its unchanged build does not give the code that it has. A link
/// is left out if one of its inputs is. The user is told `notice` before the first compile.
std::map<const StoredUnit*, Size> stored_sizes(const SizeLedger& ledger,
                                               const std::map<const StoredUnit*, Variant>& variants,
                                               ProbeRunner& probes, const std::string& notice);

}  // namespace cuda_budget
