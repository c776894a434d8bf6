// The changes that were tried on a kernel, in words.
#pragma once

#include <vector>

#include "explain/kernel_notes.hpp"

namespace cuda_budget {

/// Returns a note for each fix. Where there is none, or something is missing, a note says why.
std::vector<Note> fix_notes(const KernelCase& subject);

Note bank_fix_note(const Fix& fix);

}  // namespace cuda_budget
