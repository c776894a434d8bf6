#include "budget/notices.hpp"

#include <algorithm>
#include <map>

#include "budget/limits.hpp"
#include "names/names.hpp"

namespace cuda_budget {
namespace {

Violation notice_of(Resource resource, const Module& module, const Kernel& kernel) {
  Violation violation;
  violation.resource = resource;
  violation.severity = Severity::warning;
  violation.authority = Authority::toolchain;
  violation.module = module.id;
  violation.arch = module.arch;
  violation.kernel = kernel.name;
  violation.mangled = kernel.mangled;
  violation.used = static_cast<double>(figure_of(kernel, resource).value.value_or(0));
  return violation;
}

/// CUB holds the launches of every GPU's tuning, and picks the one that suits the code.
bool picks_its_own_launch(const Kernel& kernel) {
  return kernel.name.starts_with("cub::") || kernel.name.starts_with("thrust::");
}

bool fails_only_with(const Kernel& kernel, std::optional<double> threads) {
  return std::ranges::all_of(kernel.launches, [&](const Launch& launch) {
    const bool is_by_block = launch.fault == LaunchFault::registers ||
                             launch.fault == LaunchFault::launch_bound ||
                             launch.fault == LaunchFault::overdrawn;
    return !launch.fault ||
           (is_by_block && static_cast<double>(product_of(launch.block).value_or(0)) == threads);
  });
}

}  // namespace

bool is_limited(Resource resource, const std::vector<Rule>& rules, const Module& module,
                const Kernel& kernel) {
  return std::ranges::any_of(rules, [&](const Rule& rule) {
    return rule.limits[resource] && rule.covers(module.arch) && rule.covers_kernel(kernel);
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
          is_limited(Resource::perf_warnings, rules, module, kernel))
        continue;
      if (has_doubtful_warning(kernel)) {
        add_once(suspects[kernel.origin.source], shortened(kernel.name));
      } else {
        objections.violations.push_back(notice_of(Resource::perf_warnings, module, kernel));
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

std::vector<Violation> launch_notices(const std::vector<Module>& modules,
                                      const std::vector<Rule>& rules,
                                      const std::vector<Violation>& known) {
  std::map<FigureKey, std::optional<double>> blocks_told;
  for (const Violation& violation : known) {
    if (violation.resource == Resource::threads && violation.breach == Breach::over)
      blocks_told[violation.figure()] = violation.limit;
  }
  std::vector<Violation> notices;
  for (const Module& module : modules) {
    std::vector<const Rule*> on_arch;
    for (const Rule& rule : rules) {
      if (rule.covers(module.arch)) on_arch.push_back(&rule);
    }
    for (const Kernel& kernel : module.kernels) {
      const bool has_errors = kernel.launch_errors > 0U;
      const auto excused = std::ranges::count_if(
          kernel.launches, [](const Launch& launch) { return launch.fault && !launch.is_error(); });

      if (kernel.origin.toolkit || (!has_errors && (excused == 0 || picks_its_own_launch(kernel))))
        continue;
      const std::vector<const Rule*> own = rules_for(kernel, on_arch);
      const auto is_settled_by = [&](const Rule* rule) {
        const std::optional<Limit>& limit = rule->limits[Resource::launch_errors];
        return rule->exempt ||
               (limit && (has_errors || limit->value >= static_cast<double>(excused)));
      };
      const auto told = blocks_told.find({Resource::threads, module.id, kernel.mangled});
      if (std::ranges::any_of(own, is_settled_by) ||
          (told != blocks_told.end() && fails_only_with(kernel, told->second)))
        continue;
      Violation& notice = notices.emplace_back(notice_of(Resource::launch_errors, module, kernel));
      if (!has_errors) notice.breach = Breach::may_be_low;
    }
  }
  return notices;
}

}  // namespace cuda_budget
