// What a target's host code may do to its variables, judged by the names in its files.
// No tool is run. Where a file cannot be read, its code may do anything.
#pragma once

#include <string>
#include <vector>

#include "model/module.hpp"

namespace cuda_budget {

struct HostCode {
  bool may_use_variables = false;  ///< It refers to `cudaMemcpyToSymbol` or one of its kin.
  /// It may also look a variable up by a name that it holds as a string.
  bool may_look_up_names = false;
  /// The variables that host code names, as the globs that nvcc lists for relocatable code.
  Words listed_variables;
  Words needed_symbols;  ///< The symbols that files compiled without nvcc leave undefined.

  [[nodiscard]] bool may_use(const Module& module, const Symbol& variable) const;
};

HostCode read_host_code(const std::vector<Path>& files);

}  // namespace cuda_budget
