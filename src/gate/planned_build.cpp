#include "gate/planned_build.hpp"

#include <set>

#include "budget/size_limits.hpp"
#include "compare/diff.hpp"
#include "gate/store.hpp"
#include "support/trace.hpp"

namespace cuda_budget {

Build build_of(const Plan& plan) {
  seal(plan.paths.state());
  Build build(plan.roots, {plan.nvcc, compilers_of(plan.roots.build).host},
              plan.probe ? unless_probes_are_off(Trust::all) : Trust::nothing);
  for (Build::SharedLibrary& library : shared_libraries_of(plan))
    build.add_shared_library(std::move(library));
  for (const auto& [object, library] : plan.objects) {
    build.add_object(object, library == plan.target ? plan.name : library);
  }
  for (const std::string& library : plan.libraries) {
    for (Record& link : read_link_records(plan.paths.state(), library))
      build.add_recorded_link(library, std::move(link));
  }
  return build;
}

void add_generated_commands(Build& build) {
  try {
    trace("reading the commands of {}", build.roots().build.string());
    build.add_commands(read_build_folder(build.roots().build, Trust::all));
  } catch (const Error& error) {
    trace("names and lines may be missing: {}", error.what());
  }
}

namespace {

bool has_figures_of(const Report& stored, const Measured& measured) {
  const Diff diff = compare(snapshot_of(stored.modules, stored.toolkit),
                            snapshot_of(measured.modules, measured.toolkit));
  return diff.modules.empty() && diff.kernels.empty() && stored.gaps.size() == measured.gaps.size();
}

/// If a record turns out to be missing, the target is measured again with the build folder's
/// commands, and the record is written anew.
Measured measure_planned(const Plan& plan, Build build, ProbeRunner& probes) {
  const MeasureRequest request = BuiltTarget{plan.as_target(), plan.coverage};
  const MeasureOptions options{.size_detail = size_detail_for(rules_of(plan))};
  Measured measured = measure(build, request, probes, options);
  if (!plan.hooks) return measured;
  if (measured.provenance.unrecorded_objects.empty() && !measured.provenance.lacks_a_link)
    return measured;
  add_generated_commands(build);
  measured = measure(build, request, probes, options);
  for (const Path& object : measured.provenance.unrecorded_objects) {
    try {
      write_object_record(object, record_of(object, build.compile_of(object, {}), {}, plan.roots));
    } catch (const Error& error) {
      trace("a record was not written anew: {}", error.what());
    }
  }
  return measured;
}

}  // namespace

PlannedFigures figures_after_link(const Plan& plan, const Record* link, ProbeRunner& probes) {
  Build build = build_of(plan);
  if (link != nullptr) build.add_recorded_link(plan.target, *link);
  PlannedFigures figures{measure_planned(plan, std::move(build), probes), {}};
  const Provenance& provenance = figures.measured.provenance;
  std::set<Path> inputs = provenance.linked_inputs;
  for (const Path& object : plan.as_target().objects) inputs.insert(object);
  figures.basis.inputs.assign(inputs.begin(), inputs.end());
  figures.basis.shared_libraries.assign(provenance.shared_libraries.begin(),
                                        provenance.shared_libraries.end());
  if (plan.file && plan.hooks) {
    figures.basis.output_state = state_of(*plan.file);
  } else if (plan.file) {
    // The link's inputs are not known, so only its output can show that the figures are old.
    figures.basis.inputs.push_back(*plan.file);
  }
  return figures;
}

PlannedFigures figures_of_built(const Plan& plan, ProbeRunner& probes) {
  if (!plan.hooks || !plan.file) return figures_after_link(plan, nullptr, probes);
  const Receipt receipt = read_receipt(plan);
  if (receipt.current < Current::figures || !receipt.basis.output_state) {
    PlannedFigures figures = figures_after_link(plan, nullptr, probes);
    figures.basis.inputs.push_back(*plan.file);
    figures.basis.output_state.reset();
    return figures;
  }
  const bool is_as_linked = receipt.basis.output_state == state_of(*plan.file);
  if (!is_as_linked && plan.coverage != Coverage::required && !is_file(plan.paths.report()))
    return {{}, receipt.basis};
  auto stored = is_as_linked ? std::nullopt : read_stored_report(plan);
  if (stored && !stored->complete) stored.reset();
  // Stored figures cannot be looked into, so a file that was only stripped is still measured.
  if (!stored || is_file(*plan.file)) {
    Measured measured = measure_planned(plan, build_of(plan), probes);
    if (!stored || has_figures_of(*stored, measured)) return {std::move(measured), receipt.basis};
  }
  trace("{} was changed after its link, so the figures of that link stand", plan.file->string());
  PlannedFigures figures{figures_of_saved(std::move(*stored)), receipt.basis};
  figures.measured.roots = plan.roots;
  return figures;
}

ProbeSettings probe_settings_of(const Plan& plan) {
  ProbeSettings settings{.cache_folder = plan.paths.state().probe_cache()};
  if (plan.probe_time) settings.time_limit = *plan.probe_time;
  return with_environment(settings);
}

}  // namespace cuda_budget
