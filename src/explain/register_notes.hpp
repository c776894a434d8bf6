// What holds a kernel's registers, why it spills them, and what keeps it from launching.
#pragma once

#include <vector>

#include "explain/kernel_notes.hpp"

namespace cuda_budget {

std::vector<Note> register_notes(const KernelCase& subject);
std::vector<Note> spill_notes(const KernelCase& subject);
/// This serves `THREADS` and `OCCUPANCY`.
std::vector<Note> launch_notes(const KernelCase& subject);

/// Says that the kernel spills to shared memory. Its inquiry must have found the pragma for that.
Note shared_spills_note(const KernelCase& subject);

/// Gives "__launch_bounds__(256, 4) caps the kernel at 64 registers", or nothing if it has no cap.
std::optional<std::string> cap_text(const KernelCase& subject);

}  // namespace cuda_budget
