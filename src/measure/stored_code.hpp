// Finds the files that hold a request's device code, and enters all of that code in a ledger.
#pragma once

#include "measure/measure.hpp"
#include "size/ledger.hpp"

namespace cuda_budget {

/// A target counts with its own file alone. If that file is missing, the inputs of its link stand
/// in for it, and so they do for a failed command. It runs no probe, and throws if a file cannot be
/// read.
SizeLedger ledger_of(const Build& build, const MeasureRequest& request,
                     const MeasureOptions& options);

/// Gives `measured` the size of the request's code, and the ledger behind it. If that cannot be
/// read, the size stays unknown.
void add_size(Measured& measured, const Build& build, const MeasureRequest& request,
              const MeasureOptions& options);

}  // namespace cuda_budget
