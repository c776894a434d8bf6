// Clang's new offload driver stores relocatable code where only Clang's own link looks. Any other
// link succeeds without that code, and the program then has nothing to be over a budget with.
#pragma once

#include <string>

#include "model/violation.hpp"
#include "support/text.hpp"

namespace cuda_budget {

/// Returns the gap for a file or a link, which `what` names, that has lost these mangled kernels.
Gap gap_of_lost_kernels(const std::string& what, const Words& kernels);

}  // namespace cuda_budget
