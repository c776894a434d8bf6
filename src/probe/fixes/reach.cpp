#include "probe/fixes/reach.hpp"

#include <algorithm>

#include "compiler/kernel_commands.hpp"
#include "names/names.hpp"
#include "source/tokens.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// Returns the built module with the figures that an experiment has changed.
Module with_figures_of(Module built, const ExperimentResult& result) {
  for (Kernel& kernel : built.kernels) {
    const Kernel* changed = result.version_of(kernel);
    if (changed == nullptr) continue;
    auto whole_name = std::move(kernel.whole_name);
    kernel = *changed;
    kernel.whole_name = std::move(whole_name);
    kernel.occupancy.reset();
  }
  built.constant = result.module.constant;
  built.global = result.module.global;
  return built;
}

std::map<FigureKey, Violation> violations_of(const Measured& figures, const Criteria& criteria) {
  std::map<FigureKey, Violation> found;
  for (Violation& violation : judge(figures, criteria).violations) {
    if (violation.breach == Breach::over || violation.breach == Breach::unbounded)
      found.emplace(violation.figure(), std::move(violation));
  }
  return found;
}

void add_breaks(const BudgetedTarget& target, const std::map<ModuleKey, Module>& changed,
                const Kernel* kernel, const std::string& prefix, Words& breaks) {
  Measured figures;
  figures.target = target.measured->target;
  figures.toolkit = target.measured->toolkit;
  figures.modules = target.measured->modules;
  const auto before = violations_of(figures, *target.criteria);
  for (Module& module : figures.modules) {
    if (const auto found = changed.find(module.id); found != changed.end()) module = found->second;
  }
  for (const auto& [key, now] : violations_of(figures, *target.criteria)) {
    const auto then = before.find(key);
    if (then != before.end() && (info(now.resource).at_least ? now.used >= then->second.used
                                                             : now.used <= then->second.used))
      continue;
    const bool is_another = now.kernel && (kernel == nullptr || now.mangled != kernel->mangled);
    add_once(breaks, formatted("{}{}{}", prefix, info(now.resource).keyword,
                               is_another ? " of " + shortened(now.kernel.value_or("")) : ""));
  }
}

}  // namespace

Reach::Reach(const BudgetedTarget& own, ExperimentRunner& experiments, const Search& search,
             ProbeRunner& probes)
    : probes_(&probes), targets_{{own, &experiments}} {
  for (const BudgetedTarget& other : search.neighbours)
    targets_.push_back({other, &runners_.emplace_back(*other.measured, probes)});
}

const std::set<Path>& Reach::files_of(Target& target, const UnitKey& unit, const Arch& arch) {
  const auto [known, is_new] = target.files.try_emplace(unit);
  const Compile* compile = is_new ? target.experiments->compile_of(unit) : nullptr;
  if (compile == nullptr) return known->second;
  // The source stands for a file that cannot be preprocessed, so that its experiment fails too.
  known->second.insert(real_path(compile->source));
  const std::string text =
      probes_->run(preprocessing_probe(*compile, arch)).file(kernel_probe_output).value_or("");
  for (const IncludedFile& file : included_files(text)) {
    if (!file.is_system)
      known->second.insert(real_path(compile->invocation.command.folder / file.path));
  }
  return known->second;
}

bool Reach::reads_any(Target& target, const UnitKey& unit, const Arch& arch,
                      const std::vector<Edit>& edits) {
  const Compile* compile = recorded_compile(*target.budgeted.measured, unit);
  return compile != nullptr && std::ranges::any_of(edits, [&](const Edit& edit) {
           const Path file = real_path(edit.file);
           // Looking for a source's name is far quicker than preprocessing, and few files include
           // one.
           if (file.extension() == ".cu" && is_file(compile->source))
             return file == real_path(compile->source) ||
                    (contains(read_file(compile->source), file.filename().string()) &&
                     files_of(target, unit, arch).contains(file));
           return files_of(target, unit, arch).contains(file);
         });
}

std::vector<Experiment> Reach::experiments_on(Target& target, const Variant& variant,
                                              const std::vector<UnitKey>& units) {
  std::vector<Experiment> experiments;
  for (const Module& module : target.budgeted.measured->modules) {
    Experiment experiment{{&module, {}, nullptr}, {.edits = variant.edits}};
    for (const UnitFigures& figures :
         module.code == Code::machine ? module.units : std::vector<UnitFigures>{}) {
      const UnitKey unit = figures.origin.unit();
      const bool is_named = is_among(unit, units);
      if (is_named) experiment.variant.flags = variant.flags;
      if (is_named || reads_any(target, unit, module.arch, variant.edits))
        experiment.subject.units.push_back(unit);
    }
    if (!experiment.subject.units.empty()) experiments.push_back(std::move(experiment));
  }
  return experiments;
}

std::optional<Consequences> Reach::consequences_of(const Variant& variant,
                                                   const std::vector<UnitKey>& units,
                                                   const Kernel* kernel) {
  Consequences all;
  for (Target& target : targets_) {
    const bool is_own = &target == &targets_.front();
    const std::vector<Experiment> experiments =
        experiments_on(target, variant, is_own ? units : std::vector<UnitKey>{});
    const std::vector<ExperimentResult> results = target.experiments->run_all(experiments);
    std::map<ModuleKey, Module> changed;
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (results[i].status.ending == Ending::not_run) return std::nullopt;
      const Module& built = *experiments[i].subject.module;
      all.is_built &= results[i].status.ok();
      if (results[i].status.ok()) changed[built.id] = with_figures_of(built, results[i]);
    }
    if (!changed.empty())
      add_breaks(target.budgeted, changed, kernel,
                 is_own ? "" : target.budgeted.measured->target + "'s ", all.breaks);
    if (is_own) all.modules = std::move(changed);
  }
  return all;
}

}  // namespace cuda_budget
