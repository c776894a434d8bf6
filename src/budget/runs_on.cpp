#include "budget/runs_on.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "figures/launchability.hpp"
#include "names/names.hpp"
#include "stored/spelling.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// Kernels whose names are hidden may be any, so every rule covers them.
const Rule* rule_for(const std::vector<Rule>& rules, const Stranded& stranded) {
  const auto last = std::find_if(rules.rbegin(), rules.rend(), [&](const Rule& rule) {
    if (rule.runs_on.empty() && (!rule.exempt || stranded.name.empty())) return false;
    return stranded.kernel != nullptr ? rule.covers_kernel(*stranded.kernel)
                                      : stranded.name.empty() || rule.covers_kernel(stranded.name);
  });
  return last == rules.rend() ? nullptr : &*last;
}

Violation violation_on(const Arch& gpu, const Rule& rule) {
  Violation violation;
  violation.resource = Resource::runs_on;
  violation.severity = rule.warn_only ? Severity::warning : Severity::error;
  violation.arch = gpu;
  violation.limit = 0;
  violation.rule = rule.at;
  return violation;
}

void judge_gpu(const std::vector<Module>& modules, const std::vector<Rule>& rules, const Arch& gpu,
               const Rule& last_to_name_it, std::vector<Violation>& violations) {
  const auto all = stranded_on(modules, gpu);
  if (!all) {
    Violation& violation = violations.emplace_back(violation_on(gpu, last_to_name_it));
    violation.breach = Breach::not_measured;
    violation.reason =
        "this report does not say what code each file carries. Check the binary itself";
    return;
  }
  std::map<UnitKey, StrandedKernels> units;
  const Rule* strictest = nullptr;
  Size count = 0;
  for (const Stranded& stranded : *all) {
    const Rule* rule = rule_for(rules, stranded);
    if (rule == nullptr || !is_among(gpu, rule->runs_on)) continue;
    if (strictest == nullptr || (strictest->warn_only && !rule->warn_only)) strictest = rule;
    StrandedKernels& unit = units[stranded.origin->unit()];
    unit.origin = *stranded.origin;
    unit.carries = *stranded.carries;
    if (!stranded.name.empty()) unit.kernels.emplace_back(stranded.name);
    ++count;
  }
  if (strictest == nullptr) return;
  Violation& violation = violations.emplace_back(violation_on(gpu, *strictest));
  violation.used = static_cast<double>(count);
  for (auto& [key, unit] : units) violation.stranded.push_back(std::move(unit));
}

/// One warning tells of all the inputs that links drop for the same architectures.
std::vector<Note> dropped_kernel_warnings(const std::vector<Module>& modules,
                                          const std::vector<Rule>& rules,
                                          const std::optional<Location>& at) {
  std::map<UnitKey, std::pair<const StrandedKernels*, Words>> archs_by_unit;
  for (const Module& module : modules) {
    for (const StrandedKernels& unit : module.dropped) {
      const auto has_rule = [&](std::string_view name) {
        return rule_for(rules, {&unit.origin, &unit.carries, nullptr, name}) != nullptr;
      };
      if (unit.kernels.empty() ? has_rule({}) : std::ranges::all_of(unit.kernels, has_rule))
        continue;
      auto& [dropped, archs] = archs_by_unit[unit.origin.unit()];
      dropped = &unit;
      add_once(archs, module.arch.name());
    }
  }
  std::map<std::pair<Words, std::vector<CodeFor>>, std::pair<Words, Words>> alike;
  for (const auto& [key, entry] : archs_by_unit) {
    auto& [files, kernels] = alike[{entry.second, entry.first->carries}];
    files.push_back(key.source ? to_text(key.source) : to_text(key.object));
    for (const std::string& name : entry.first->kernels) kernels.push_back(shortened(name));
  }
  std::vector<Note> warnings;
  for (const auto& [key, names] : alike) {
    const auto& [files, kernels] = names;
    warnings.push_back(
        {at,
         formatted("the device link for {} drops the kernels of {}{}, which {} code only for {}. "
                   "RUNS_ON states the GPUs that must be covered.",
                   join(key.first, ", "), list_some(files, 3),
                   kernels.empty() ? "" : " (" + list_some(kernels, 3) + ")",
                   files.size() == 1 ? "has" : "have", to_text(key.second))});
  }
  return warnings;
}

std::optional<Note> trap_warning(const std::vector<Module>& modules, const std::vector<Rule>& rules,
                                 const Arch& gpu) {
  Words names;
  Note note;
  const Module* first = nullptr;
  for (const auto& [module, kernel] : trapping_on(modules, gpu)) {
    const Rule* rule = rule_for(rules, {&kernel->origin, nullptr, kernel, kernel->name});
    if (rule == nullptr || !is_among(gpu, rule->runs_on)) continue;
    names.push_back("'" + shortened(kernel->name) + "'");
    if (first == nullptr)
      std::tie(first, note.at) =
          std::pair(module, kernel->declared_at ? kernel->declared_at : kernel->origin.source);
  }
  if (first == nullptr) return std::nullopt;
  note.text = formatted("on {}, the code of {} only traps", gpu.name(), list_some(names, 3));
  if (first->arch.suffix != 'a' && first->arch.number >= 90)
    note.text += formatted(". It was built for {0}, which leaves out any code that needs {0}a",
                           first->arch.number);
  return note;
}

}  // namespace

Objections judge_runs_on(const std::vector<Module>& modules, const std::vector<Rule>& rules,
                         const std::optional<Location>& at) {
  std::map<Arch, const Rule*> gpus;
  for (const Rule& rule : rules) {
    for (const Arch& gpu : rule.runs_on) gpus[gpu] = &rule;
  }
  Objections objections;
  for (const auto& [gpu, rule] : gpus) judge_gpu(modules, rules, gpu, *rule, objections.violations);
  objections.warnings = dropped_kernel_warnings(modules, rules, at);
  for (const auto& [gpu, rule] : gpus) {
    if (auto warning = trap_warning(modules, rules, gpu))
      objections.warnings.push_back(std::move(*warning));
  }
  return objections;
}

std::vector<Arch> gpus_that_compile(const std::vector<Module>& modules,
                                    const std::vector<Rule>& rules) {
  std::set<Arch> gpus;
  for (const Rule& rule : rules) gpus.insert(rule.runs_on.begin(), rule.runs_on.end());
  std::erase_if(gpus, [&](const Arch& gpu) {
    const auto stranded = stranded_on(modules, gpu);
    return !stranded || !stranded->empty() || !needs_compiling_on(modules, gpu);
  });
  return {gpus.begin(), gpus.end()};
}

}  // namespace cuda_budget
