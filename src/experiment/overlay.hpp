// Shows a compiler the user's files with some of them changed, and writes to none of them.
//
// The overlay is a folder that stands for the root of the file system. In it, the folders that hold
// the user's sources are real, and so are those above them. Their other entries are symbolic links
// to what they stand for. The compiler runs in the overlay, and the absolute paths of its command
// and of `#include` lines are led into it. So every way of naming a header reaches one file, which
// `#pragma once` depends on.
#pragma once

#include <vector>

#include "experiment/variant.hpp"
#include "source/tokens.hpp"

namespace cuda_budget {

struct Overlay {
  /// The files that the unchanged compile reads, as it names them from its folder.
  std::vector<IncludedFile> included;
  FileTexts changed;  ///< They are given by their real paths.
};

/// Returns a probe that preprocesses in the overlay. Its text reads as if the changes had been made
/// in place, in `__FILE__` too. There is no text if a changed file was also read from the disk, as
/// happens when a macro of a header holds its absolute path.
Probe preprocessing_in(const Overlay& overlay, const Probe& preprocessing);

/// Returns a probe that compiles in the overlay. `__FILE__` does not show the overlay.
Probe compile_in(const Overlay& overlay, const Probe& compile, const Toolchain& toolchain);

}  // namespace cuda_budget
