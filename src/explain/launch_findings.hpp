// Launches that cannot work, and what is known of those that can, in words.
#pragma once

#include "explain/kernel_notes.hpp"

namespace cuda_budget {

/// Words a violation of `LAUNCH_ERRORS`, at the line of its first launch.
void word_launch_errors(const KernelCase& subject, Finding& finding);

/// Gives "blocks of 128 threads and 49,152 bytes of dynamic shared memory: occupancy 18.75%".
std::string describe_launch(const Launch& launch);

/// Says what the kernel's roles, tensor memory or cooperative launch mean for its blocks.
std::vector<Note> special_launch_notes(const KernelCase& subject);

}  // namespace cuda_budget
