// Works out the edits that change a kernel's declarations in the files as they were written. The
// preprocessed text says at which lines they stand.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/code/ptx_body.hpp"
#include "source/edit.hpp"

namespace cuda_budget {

/// The attribute as a user writes it: `__launch_bounds__(128, 8)`, `__maxnreg__(64)`, or nothing.
std::string attribute_text(const LaunchAttributes& attributes);

struct KernelSource {
  std::string_view kernel;  ///< Its readable name.
  std::string_view preprocessed;
  Path folder;  ///< The preprocessor ran here.
  std::function<std::string(const Path&)> read = read_file;
};

/// Gives every declaration of the kernel `attributes` in place of its launch bound or register cap.
/// Where a macro writes the declaration, that macro is edited. No line number changes. There are no
/// edits if a declaration is not understood. If the block stays at `present_threads`, a bound keeps
/// its first argument as it was written, since that may differ between the instances of a template.
std::vector<Edit> attribute_edits(const KernelSource& source, const LaunchAttributes& attributes,
                                  std::optional<Size> present_threads = std::nullopt);

/// Makes an argument `const __grid_constant__` in the same way. The first argument is 1.
std::vector<Edit> grid_constant_edits(const KernelSource& source, Size argument);

}  // namespace cuda_budget
