#include "steps/planned_build.hpp"

#include "state/store.hpp"
#include "support/trace.hpp"

namespace cuda_budget {

Build build_of(const Plan& plan) {
  Build build(plan.roots, plan.nvcc);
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
    build.add_commands(read_build_folder(build.roots().build));
  } catch (const Error& error) {
    trace("names and lines may be missing: {}", error.what());
  }
}

Measured measure_planned(const Plan& plan, Build build, ProbeRunner& probes) {
  const MeasureRequest request = BuiltTarget{plan.as_target()};
  Measured measured = measure(build, request, probes);
  if (measured.provenance.unrecorded_objects.empty() && !measured.provenance.lacks_a_link)
    return measured;
  add_generated_commands(build);
  measured = measure(build, request, probes);
  for (const Path& object : measured.provenance.unrecorded_objects) {
    try {
      const auto command = build.compile_of(object);
      write_object_record(
          object, record_of(object, command ? std::optional(build.parse(*command)) : std::nullopt,
                            {}, plan.roots));
    } catch (const Error& error) {
      trace("a record was not written anew: {}", error.what());
    }
  }
  return measured;
}

ProbeSettings probe_settings_of(const Plan& plan) {
  return {.cache_folder = plan.paths.state().probe_cache()};
}

}  // namespace cuda_budget
