// What would shrink a bank, and by how much.
#pragma once

#include <vector>

#include "model/module.hpp"

namespace cuda_budget {

/// Changes that shrink the bank, best first. Each figure is for that change alone, and comes from
/// laying the bank out again without the symbols. `unused_members` are archive members that nothing
/// refers to.
std::vector<Advice> advise(const Module& module, Resource resource,
                           const std::vector<ObjectName>& unused_members);

}  // namespace cuda_budget
