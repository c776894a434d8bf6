// Cuts modules down to what was asked about. Matching nothing is an error that names `target`.
#pragma once

#include <string>
#include <vector>

#include "budget/rule.hpp"
#include "cli/request.hpp"
#include "compiler/probe.hpp"
#include "model/report.hpp"
#include "model/snapshot.hpp"

namespace cuda_budget {

/// Returns the request's filters, as a rule that has no limits.
Rule filter_of(const Request& request);
std::vector<Module> narrowed(std::vector<Module> modules, const Rule& filter,
                             const std::string& target);
/// Also leaves out the violations of what is gone, and gives the verdict on those that remain.
Report narrowed(Report report, const Rule& filter);
/// Here no match is no error, since a kernel that did not change is not listed.
std::vector<KernelChange> narrowed(std::vector<KernelChange> changes, const Rule& filter,
                                   ProbeRunner& probes);

/// Leaves only the kernels that answer to `name`, and the modules that hold such a kernel or
/// symbol.
std::vector<Module> narrowed_to_name(std::vector<Module> modules, const std::string& name,
                                     const std::string& target);

}  // namespace cuda_budget
