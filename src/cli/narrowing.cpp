#include "cli/narrowing.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "explain/findings.hpp"
#include "probe/whole_names.hpp"
#include "support/error.hpp"

namespace cuda_budget {

Rule filter_of(const Request& request) {
  Rule filter;
  filter.kernels = request.kernels;
  for (const std::string& word : request.archs) {
    const auto arch = Arch::parse(word);
    if (!arch) fail("--archs takes architectures such as 90 or sm_90, not \"{}\"", word);
    filter.archs.push_back(*arch);
  }
  return filter;
}

std::vector<Module> narrowed(std::vector<Module> modules, const Rule& filter,
                             const std::string& target) {
  const bool had_modules = !modules.empty();
  std::erase_if(modules, [&](const Module& module) { return !filter.covers(module.arch); });
  if (had_modules && modules.empty()) {
    fail("{} has no code for {}", target, filter.archs.front().name());
  }
  bool any_kernel = false;
  for (Module& module : modules) {
    std::erase_if(module.kernels,
                  [&](const Kernel& kernel) { return !filter.covers_kernel(kernel); });
    any_kernel |= !module.kernels.empty();
  }
  if (filter.kernels.empty()) return modules;
  if (!any_kernel) {
    fail("no kernel of {} matches \"{}\"", target, join(filter.kernels, "\" or \""));
  }
  std::erase_if(modules, [](const Module& module) { return module.kernels.empty(); });
  return modules;
}

Report narrowed(Report report, const Rule& filter) {
  if (filter.archs.empty() && filter.kernels.empty()) return report;
  report.modules = narrowed(std::move(report.modules), filter, report.target);
  std::set<std::string_view> kernels;
  for (const Module& module : report.modules) {
    for (const Kernel& kernel : module.kernels) {
      if (!filter.kernels.empty()) kernels.insert(kernel.mangled);
    }
  }
  const auto strands_a_wanted_kernel = [&](const StrandedKernels& unit) {
    return unit.kernels.empty() || std::ranges::any_of(unit.kernels, [&](const std::string& name) {
             return filter.covers_kernel(name);
           });
  };
  const auto is_left_out = [&](const Violation& violation) {
    if (violation.arch && !filter.covers(*violation.arch)) return true;
    if (filter.kernels.empty()) return false;
    if (violation.mangled) return !kernels.contains(*violation.mangled);
    return violation.breach != Breach::not_measured &&
           std::ranges::none_of(violation.stranded, strands_a_wanted_kernel);
  };
  if (std::erase_if(report.violations, is_left_out) == 0) return report;
  const bool has_error =
      !report.errors.empty() || std::ranges::find(report.violations, Severity::error,
                                                  &Violation::severity) != report.violations.end();
  if (!report.complete && !has_error)
    report.warnings.push_back({{}, "the build stopped over code that is not shown here"});
  if (report.complete && !has_error)
    report.verdict =
        report.violations.empty() && report.warnings.empty() ? Verdict::pass : Verdict::warn;
  report.targets.clear();
  report.findings = findings_of(report, {});
  return report;
}

std::vector<KernelChange> narrowed(std::vector<KernelChange> changes, const Rule& filter,
                                   ProbeRunner& probes) {
  // A glob may match a name in full, which a change does not hold.
  std::vector<Module> named(1);
  std::vector<Kernel>& kernels = named.front().kernels;
  for (const KernelChange& change : changes) {
    Kernel& kernel = kernels.emplace_back();
    kernel.name = change.name;
    kernel.signature = change.signature;
    kernel.mangled = change.mangled;
  }
  if (!filter.kernels.empty()) spell_out_long_names(named, probes);
  std::vector<KernelChange> kept;
  for (std::size_t i = 0; i < changes.size(); ++i) {
    if (filter.covers(changes[i].arch) && filter.covers_kernel(kernels[i]))
      kept.push_back(std::move(changes[i]));
  }
  return kept;
}

std::vector<Module> narrowed_to_name(std::vector<Module> modules, const std::string& name,
                                     const std::string& target) {
  const auto wanted = [&](const auto& entity) {
    return answers_to(name, entity.name, entity.mangled);
  };
  const auto is_unwanted = [&](const Kernel& kernel) { return !answers_to(name, kernel); };
  for (Module& module : modules) std::erase_if(module.kernels, is_unwanted);
  std::erase_if(modules, [&](const Module& module) {
    return module.kernels.empty() && std::ranges::none_of(bank_resources(), [&](Resource resource) {
             return std::ranges::any_of(bank_of(module, resource).symbols, wanted);
           });
  });
  if (modules.empty()) {
    fail(R"({} has no symbol or kernel "{}"; a glob such as "*{}*" finds parts of names)", target,
         name, name);
  }
  return modules;
}

}  // namespace cuda_budget
