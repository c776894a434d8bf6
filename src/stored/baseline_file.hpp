// The stored form of a snapshot, for baselines and the last passing build. It is laid out for
// review.
//
// The file is one list with an entry on each line. An `archs`, `module` or `source` entry holds for
// those after it. A figure is one value, or one for each of the architectures. Every line ends in a
// comma and the list in an `end` entry, so that adding a line changes no other.
#pragma once

#include <string>

#include "model/snapshot.hpp"

namespace cuda_budget {

constexpr unsigned baseline_version = 2;

/// The architectures of one of the snapshot's `arch_groups` share their lines, and all others form
/// one further group. So a new architecture leaves the lines of the old ones as they are. The text
/// is ASCII, which no editor's choice of encoding can change. parse_snapshot() reads it.
std::string to_baseline_file(const Snapshot& snapshot);

}  // namespace cuda_budget
