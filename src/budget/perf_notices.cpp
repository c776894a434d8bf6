#include "budget/perf_notices.hpp"

#include <algorithm>
#include <map>

#include "names/names.hpp"

namespace cuda_budget {
namespace {

Violation perf_notice(const Module& module, const Kernel& kernel) {
  Violation violation;
  violation.resource = Resource::perf_warnings;
  violation.severity = Severity::warning;
  violation.authority = Authority::toolchain;
  violation.module = module.id;
  violation.arch = module.arch;
  violation.kernel = kernel.name;
  violation.mangled = kernel.mangled;
  violation.used =
      static_cast<double>(figure_of(kernel, Resource::perf_warnings).value.value_or(0));
  return violation;
}

}  // namespace

bool limits_warnings(const std::vector<Rule>& rules, const Module& module, const Kernel& kernel) {
  return std::ranges::any_of(rules, [&](const Rule& rule) {
    return rule.limits[Resource::perf_warnings] && rule.covers(module.arch) &&
           rule.covers_kernel(kernel.name);
  });
}

bool has_doubtful_warning(const Kernel& kernel) {
  return kernel.perf_warnings && !figure_of(kernel, Resource::perf_warnings).value;
}

Objections unbudgeted_perf_warnings(const std::vector<Module>& modules,
                                    const std::vector<Rule>& rules) {
  Objections objections;
  std::map<std::optional<Location>, Words> suspects;
  for (const Module& module : modules) {
    for (const Kernel& kernel : module.kernels) {
      if (!kernel.perf_warnings || kernel.perf_warnings->empty() ||
          limits_warnings(rules, module, kernel))
        continue;
      if (has_doubtful_warning(kernel)) {
        add_once(suspects[kernel.origin.source], shortened(kernel.name, 40));
      } else {
        objections.violations.push_back(perf_notice(module, kernel));
      }
    }
  }
  for (const auto& [file, kernels] : suspects) {
    objections.warnings.push_back(
        {file,
         formatted("ptxas ignored a setmaxnreg, and does not say in which of these kernels: {}. "
                   "With PERF_WARNINGS set, the build finds out",
                   list_some(kernels, 3))});
  }
  return objections;
}

}  // namespace cuda_budget
