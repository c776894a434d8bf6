// Violations gathered by what causes them, so that each cause is looked into and told once.
#pragma once

#include <vector>

#include "figures/symbol_groups.hpp"
#include "model/snapshot.hpp"
#include "model/violation.hpp"

namespace cuda_budget {

/// A violation, with the module and kernel that it is about. It points into the lists that
/// causes_of() was given.
struct Case {
  const Violation* violation = nullptr;
  const Module* module = nullptr;
  const Kernel* kernel = nullptr;
};

struct Cause {
  std::vector<Case> cases;  ///< The worst comes first.
  [[nodiscard]] const Case& lead() const { return cases.front(); }
};

/// Returns the causes, worst first.
std::vector<Cause> causes_of(const std::vector<Module>& modules,
                             const std::vector<Violation>& violations);

/// Returns the resource whose breakdown explains a kernel's violation. For a launch, that is
/// whichever of registers and shared memory holds it back.
Resource resource_behind(const Violation& violation);

constexpr Size pointer_bytes = 8;

/// Returns the type of the kernel's largest argument, if its name tells and it is larger than a
/// pointer.
std::optional<std::string> largest_argument_type(const Kernel& kernel);

/// Returns the symbols of a bank that get a row: the `most` largest, and a few that have grown,
/// however small they are.
std::vector<SymbolGroup> shown_groups(const Module& module, Resource resource,
                                      const ModuleChange* changes, std::size_t most);

/// How many causes are looked into and told in full, and how many rows a breakdown has.
constexpr std::size_t causes_in_full = 3;
constexpr std::size_t rows_shown = 8;
/// Past this many causes, a finding is only its headline and summary.
constexpr std::size_t causes_with_details = 200;

}  // namespace cuda_budget
