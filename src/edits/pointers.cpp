// With `__restrict__`, the compiler may use a value soon after its load, and need not hold it until
// every load before a store is done.
#include "edits/candidate.hpp"

namespace cuda_budget {

Candidates restricted_pointers(const EditScope& scope) {
  Candidate all{{}, scope.resource == Resource::code ? 0.05 : 0.35};
  for (const auto& [file, function] : scope.functions()) {
    if (!file->has({function->start, function->name}, {"__global__"})) continue;
    for (const WrittenVariable& variable : file->variables()) {
      const bool is_parameter =
          variable.argument > 0 &&
          TokenRange{function->name, function->body.begin}.holds(variable.name);
      if (!is_parameter || !variable.is_pointer || variable.is_reference ||
          !variable.extents.empty() || contains(lower(file->at(variable.name - 1)), "restrict") ||
          contains(lower(file->at(variable.name - 2)), "restrict"))
        continue;
      all.changes.push_back(
          {"__restrict__ on",
           std::string(file->at(variable.name)),
           {file->insertion(variable.name, "__restrict__ ")},
           Effect::assumes,
           "what the kernel writes is never reached through two of its pointers"});
    }
  }
  return {all};
}

}  // namespace cuda_budget
