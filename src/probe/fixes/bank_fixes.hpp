// Moves variables out of a constant bank until it meets its budget, and confirms that by building.
#pragma once

#include "probe/causes.hpp"
#include "probe/evidence.hpp"
#include "probe/fixes/reach.hpp"
#include "probe/source_files.hpp"

namespace cuda_budget {

/// The lines of the bank's symbols must be in the evidence, and the fix goes there too.
void find_bank_fix(const Cause& cause, const Measured& measured, Reach& reach, SourceFiles& files,
                   Evidence& evidence);

}  // namespace cuda_budget
