#include "model/image.hpp"

#include <algorithm>
#include <utility>

#include "names/names.hpp"

namespace cuda_budget {

bool Function::keeps_own_callees() const {
  return std::ranges::any_of(
      embedded, [](const EmbeddedCallee& callee) { return !is_toolkit_name(callee.mangled); });
}

void place_variables(Image& ptx) {
  for (const auto& [space, extent] :
       {std::pair{Space::constant, &ptx.constant}, std::pair{Space::initialised, &ptx.initialised},
        std::pair{Space::zeroed, &ptx.zeroed}}) {
    std::vector<Variable*> members;
    for (Variable& variable : ptx.variables) {
      if (variable.defined && variable.space == space) members.push_back(&variable);
    }
    // Only a whole program's constants stay in their declared order.
    if (ptx.relocatable || space != Space::constant) {
      std::ranges::stable_sort(members, [](const Variable* a, const Variable* b) {
        return a->align != b->align ? a->align > b->align : a->size < b->size;
      });
    }
    *extent = {};
    for (Variable* variable : members) {
      variable->offset = round_up(extent->size, variable->align);
      *extent = {variable->offset + variable->size, std::max(extent->align, variable->align)};
    }
  }
}

}  // namespace cuda_budget
