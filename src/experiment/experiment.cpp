#include "experiment/experiment.hpp"

#include <algorithm>
#include <utility>

#include "compiler/side_commands.hpp"
#include "experiment/compile_jobs.hpp"
#include "experiment/figures.hpp"
#include "names/names.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// The name of a kernel that is private to its file holds a hash, which each compile makes anew.
bool has_lasting_name(const Kernel& kernel) {
  return !contains(kernel.mangled, "_GLOBAL__N_") && !contains(kernel.mangled, "_INTERNAL_") &&
         split_static_name(kernel.mangled).module_id.empty();
}

bool is_for_lto(const Measured& measured, const Subject& subject) {
  return std::ranges::any_of(subject.units, [&](const UnitKey& unit) {
    return is_made_by_link(measured, {subject.module, unit, {}});
  });
}

/// The PTX of an LTO link is made from the built objects, so no source stands behind it.
bool starts_after_link(const Measured& measured, const Experiment& experiment) {
  return experiment.variant.ptx && is_for_lto(measured, experiment.subject);
}

}  // namespace

/// One experiment on its way.
struct ExperimentRunner::Build {
  const Experiment* experiment = nullptr;
  Status status = {};
  const Invocation* link = nullptr;   ///< It is null if the figures do not come from a link.
  std::vector<CompileJob> jobs = {};  ///< There is one for each unit of the subject.
  Products products = {};
};

const Kernel* ExperimentResult::version_of(const Kernel& built) const {
  const auto found = std::ranges::find(module.kernels, built.mangled, &Kernel::mangled);
  return found == module.kernels.end() ? nullptr : &*found;
}

const Compile* ExperimentRunner::compile_of(const UnitKey& unit) {
  const Compile* compile = recorded_compile(*measured_, unit);
  if (compile == nullptr || compile->invocation.barred) return nullptr;
  if (compile->invocation.is_cuda()) return compile;
  const auto [known, is_new] = unwrapped_.try_emplace(unit);
  std::optional<Compile>& unwrapped = known->second;
  if (is_new) unwrapped = compile_behind_wrapper(*probes_, *compile);
  return unwrapped ? &*unwrapped : nullptr;
}

std::vector<ExperimentResult> ExperimentRunner::run_all(
    const std::vector<Experiment>& experiments) {
  std::vector<Subject> subjects;
  for (const Experiment& experiment : experiments) {
    if (!starts_after_link(*measured_, experiment) &&
        controls_.try_emplace(experiment.subject, Control{}).second) {
      subjects.push_back(experiment.subject);
    }
  }
  run_controls(std::move(subjects));
  std::vector<Build> builds;
  for (const Experiment& experiment : experiments) {
    const Control control = starts_after_link(*measured_, experiment)
                                ? Control{std::nullopt}
                                : controls_.at(experiment.subject);
    builds.push_back(control.obstacle ? Build{&experiment, not_run(*control.obstacle)}
                                      : plan(experiment, control.needs_all_kernels));
  }
  build_all(builds);
  std::vector<ExperimentResult> results;
  for (const Build& build : builds) {
    results.push_back({build.status});
    if (build.status.ok())
      results.back().module = measure_products(*build.experiment->subject.module, build.products);
  }
  return results;
}

bool ExperimentRunner::gives_same_banks(const Subject& subject) {
  const auto [known, is_new] = same_banks_.try_emplace(subject);
  if (!is_new) return known->second;
  const ExperimentResult again = run({subject, {}});
  return known->second = again.status.ok()
                             ? again.module.constant.used == subject.module->constant.used &&
                                   again.module.global.used == subject.module->global.used
                             : again.status.ending != Ending::not_run;
}

void ExperimentRunner::run_controls(std::vector<Subject> subjects) {
  while (!subjects.empty()) {
    std::vector<Experiment> unchanged;
    for (Subject& subject : std::exchange(subjects, {}))
      unchanged.push_back({std::move(subject), {}});
    std::vector<Build> builds;
    for (const Experiment& experiment : unchanged)
      builds.push_back(plan(experiment, controls_.at(experiment.subject).needs_all_kernels));
    build_all(builds);
    for (const Build& build : builds) {
      Control& control = controls_.at(build.experiment->subject);
      control.obstacle = fault_of_control(build);
      // Without the other kernels, a file's variables can get other places in a table of addresses.
      if (control.obstacle == Obstacle::other_code && build.jobs.front().only_kernel) {
        control.needs_all_kernels = true;
        subjects.push_back(build.experiment->subject);
      }
    }
  }
}

std::optional<Obstacle> ExperimentRunner::fault_of_control(const Build& build) const {
  if (build.status.ending == Ending::not_run) return build.status.obstacle;
  const Subject& subject = build.experiment->subject;
  for (std::size_t i = 0; i < subject.units.size(); ++i) {
    const bool by_link = is_made_by_link(*measured_, {subject.module, subject.units[i], {}});
    // In relocatable code, a kernel's figures also come from the other functions of its file.
    const bool alone =
        subject.kernel != nullptr && (by_link || !build.jobs[i].compile->invocation.relocatable);
    const FunctionId wanted{subject.module, subject.units[i], alone ? subject.kernel->mangled : ""};
    const std::optional<BuiltCode> built = find_built_code(*measured_, wanted);
    // A step that failed in the build left nothing to compare with, so its own flags must do.
    if (!built && !measured_->complete) continue;
    if (!built) return Obstacle::tool_failed;
    const Product& again = by_link ? build.products.linked : build.products.units[i].second;
    if (again.bytes.empty() || !has_same_code(built->cubin, again.bytes, wanted.mangled))
      return Obstacle::other_code;
  }
  if (!build.status.ok() && measured_->complete && !subject.module->modelled)
    return Obstacle::tool_failed;
  return std::nullopt;
}

ExperimentRunner::Build ExperimentRunner::plan(const Experiment& experiment,
                                               bool needs_all_kernels) {
  const auto& [subject, variant] = experiment;
  const Module& module = *subject.module;
  const bool is_linked = module.kind == ModuleKind::rdc || module.kind == ModuleKind::lto;
  const Invocation* link = is_linked ? device_link_of(*measured_, module) : nullptr;
  if (is_linked && link == nullptr)
    return {&experiment, not_run(why_no_command(*measured_, module, nullptr))};
  std::optional<std::string> only_kernel;
  if (subject.kernel != nullptr && has_lasting_name(*subject.kernel) && !needs_all_kernels)
    only_kernel = subject.kernel->mangled;

  Build build{&experiment};
  if (link != nullptr && starts_after_link(*measured_, experiment)) {
    // In an LTO link, ptxas runs with the link's flags.
    const Compile& compile =
        links_as_compiles_.try_emplace(link, Compile{*link, {}, {}}).first->second;
    build.jobs = {{&compile, &variant, module.arch, JobProduct::cubin, only_kernel}};
    return build;
  }
  build.link = link;
  for (const UnitKey& unit : subject.units) {
    const Compile* compile = compile_of(unit);
    if (compile == nullptr)
      return {&experiment, not_run(why_no_command(*measured_, module, &unit))};
    const bool for_lto = module.kind == ModuleKind::lto && (variant.lto || compile->invocation.lto);
    build.jobs.push_back({compile, &variant, module.arch,
                          for_lto ? JobProduct::lto_object : JobProduct::cubin,
                          compile->invocation.relocatable ? std::nullopt : only_kernel});
  }
  return build;
}

void ExperimentRunner::build_all(std::vector<Build>& builds) {
  const auto start = std::chrono::steady_clock::now();
  std::vector<CompileJob> jobs;
  for (const Build& build : builds) append(jobs, build.jobs);
  const std::vector<Compiled> results = compile_all(jobs, *probes_);
  auto result = results.begin();
  for (Build& build : builds) {
    for (std::size_t i = 0; i < build.jobs.size(); ++i) {
      const auto& [status, file] = *result++;
      build.products.units.emplace_back(build.experiment->subject.units[i],
                                        Product{status.ok() ? read_file(file) : "", status.output});
      if (build.status.ok()) build.status = status;
    }
  }
  link_all(builds);
  longest_batch_ = std::max(longest_batch_, std::chrono::steady_clock::now() - start);
}

/// Only the real link tells whether every cap in it still allows for every callee.
void ExperimentRunner::link_all(std::vector<Build>& builds) {
  std::vector<Build*> linking;
  std::vector<Probe> batch;
  for (Build& build : builds) {
    if (!build.status.ok() || build.link == nullptr) continue;
    std::map<Path, Replacement> replacements;
    for (std::size_t i = 0; i < build.jobs.size(); ++i) {
      replacements[build.jobs[i].compile->object] = {
          build.jobs[i].product == JobProduct::cubin ? ".cubin" : ".o",
          build.products.units[i].second.bytes};
    }
    LinkFiles inputs = inputs_with(*build.link, replacements);
    if (inputs.brought.size() < replacements.size()) {
      build.status = not_run(Obstacle::other_code);  // The link took another version of an object.
      continue;
    }
    linking.push_back(&build);
    batch.push_back(link_probe(*build.link, build.experiment->subject.module->arch,
                               std::move(inputs), LinkProduct::trial));
  }
  const std::vector<ProbeResult> results = probes_->run_all(batch);
  for (std::size_t i = 0; i < results.size(); ++i) {
    linking[i]->status = status_of(results[i], Ending::did_not_link);
    linking[i]->products.linked = {results[i].file(kernel_probe_output).value_or(""),
                                   results[i].run.output};
  }
}

}  // namespace cuda_budget
