#include "measure/measured.hpp"

#include <utility>

#include "support/lists.hpp"

namespace cuda_budget {

void Provenance::merge(Provenance other) {
  compiles.merge(other.compiles);
  append(unused_members, std::move(other.unused_members));
  unrecorded_objects.merge(other.unrecorded_objects);
  linked_inputs.merge(other.linked_inputs);
  shared_libraries.merge(other.shared_libraries);
  lacks_a_link |= other.lacks_a_link;
}

Measured for_target(Measured measured, const std::string& target) {
  measured.target = target;
  for (Module& module : measured.modules) module.id.target = target;
  for (Violation& refusal : measured.refusals) {
    if (refusal.module) refusal.module->target = target;
  }
  for (auto& [key, link] : std::exchange(measured.device_links, {})) {
    measured.device_links[{target, key.part, key.arch}] = std::move(link);
  }
  return measured;
}

Measured figures_of_saved(Report saved) {
  Measured measured;
  measured.target = std::move(saved.target);
  measured.config = std::move(saved.config);
  measured.toolkit = saved.toolkit;
  measured.complete = saved.complete;
  measured.modules = std::move(saved.modules);
  measured.gaps = std::move(saved.gaps);
  // The warnings of a whole report came from its rules. Those of any other say why it is not whole.
  if (!saved.complete) measured.warnings = std::move(saved.warnings);
  for (Violation& violation : saved.violations) {
    if (violation.authority != Authority::toolchain) continue;
    violation.limit = violation.toolchain_limit
                          ? std::optional(static_cast<double>(*violation.toolchain_limit))
                          : std::nullopt;
    violation.rule.reset();
    measured.refusals.push_back(std::move(violation));
  }
  measured.size = std::move(saved.size);
  measured.size_problem = "this report holds no sizes. Check the binary itself";
  measured.saved = true;
  measured.launches = saved.launches;
  measured.saved_history = std::move(saved.history);
  return measured;
}

}  // namespace cuda_budget
