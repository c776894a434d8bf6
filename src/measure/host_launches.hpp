// Gives the measured kernels the launches that the target's host code makes.
#pragma once

#include "measure/measured.hpp"

namespace cuda_budget {

/// Reads `provenance.files`. A kernel's launch errors stay unmeasured if a file that may launch it
/// cannot be read, as when it is stripped or holds only a host compiler's bitcode.
void add_launches(Measured& measured);

}  // namespace cuda_budget
