// What a module's bank is held against. Its size also moves with edits that add nothing: a table
// goes to another file, a toolkit header brings its tag objects, or a new order leaves other gaps.
#pragma once

#include <optional>
#include <string>

#include "compare/module_identity.hpp"

namespace cuda_budget {

struct BankBaseline {
  Figure figure;
  std::optional<std::string> reason;  ///< Why the figure is not the one in the file.
};

/// Returns the size that the bank would have today if nothing in it had grown. The later side of
/// the pair must exist. What is only added to a new module counts as having been there.
BankBaseline bank_baseline(const ModulePair& pair, Resource resource);

}  // namespace cuda_budget
