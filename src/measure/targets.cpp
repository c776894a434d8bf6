#include "measure/targets.hpp"

#include <algorithm>
#include <set>

#include "compiler/side_commands.hpp"
#include "compiler/toolkit.hpp"
#include "format/spelling.hpp"
#include "measure/built_files.hpp"
#include "measure/device_link.hpp"
#include "measure/failures.hpp"
#include "measure/final_code.hpp"
#include "measure/relink.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// The last step of a target whose output can be trusted.
enum class Progress : std::uint8_t { compiling, compiled, device_linked, linked };

bool is_up_to_date(const Invocation& link) {
  std::error_code missing;
  const auto made = std::filesystem::last_write_time(link.linked_file(), missing);
  return !missing && std::ranges::all_of(link_inputs(link), [&](const Path& input) {
    return std::filesystem::last_write_time(input) <= made;
  });
}

bool has_all_inputs(const Invocation& link) {
  return std::ranges::all_of(link.input_files(), [](const Path& input) {
    return is_shared_library(input) || is_file(input);
  });
}

Progress progress_of(const BuildTarget& target) {
  const bool device_linked = !target.device_link || is_up_to_date(*target.device_link);
  if (target.link && device_linked && is_up_to_date(*target.link) && has_all_inputs(*target.link)) {
    return Progress::linked;
  }
  if (!target.device_link || !has_all_inputs(*target.device_link)) return Progress::compiling;
  return device_linked ? Progress::device_linked : Progress::compiled;
}

std::vector<Path> existing(std::vector<Path> files) {
  std::erase_if(files, [](const Path& file) { return !is_file(file); });
  return files;
}

std::optional<Build::Link> host_link_of(const Build& build, const BuildTarget& target) {
  return target.file && !target.is_archive ? build.link_of(*target.file) : std::nullopt;
}

/// Every way of asking about a target ends here.
Measurement measure_target(const Context& context, const BuildTarget& target, Progress progress) {
  if (progress == Progress::linked) {
    if (const auto link = host_link_of(context.build, target))
      return measure_binary(context, *link);
    Measurement measurement =
        measure_files(context, target.file ? std::vector{*target.file} : target.objects);
    measurement.provenance.lacks_a_link |= target.file && !target.is_archive;
    return measurement;
  }
  if (progress == Progress::compiling || !target.device_link)
    return measure_files(context, existing(target.objects));
  Measurement measurement = progress == Progress::device_linked
                                ? measure_device_link(context, *target.device_link, {})
                                : run_device_link(context, *target.device_link);
  if (measurement.complete)
    measurement.absorb(measure_whole_programs(context, existing(target.objects)));
  return measurement;
}

/// A missing object may be one that ptxas refused, so the first few are compiled again to see.
/// `compiles_left` counts down over all targets.
Measurement measure_missing_objects(const Context& context, const BuildTarget& target,
                                    std::size_t& compiles_left) {
  Measurement measurement;
  std::size_t unexplained = 0;
  for (const Invocation& compile : target.compiles) {
    if (!compile.is_cuda() || std::ranges::all_of(compile.objects(), is_file)) continue;
    std::optional<Measurement> failure;
    if (compile.sources.size() == 1 && compiles_left > 0) {
      --compiles_left;
      const Path& source = compile.sources.front();
      const Rerun result =
          compile_to(context.probes, compile, source, context.probes.new_folder() / "probe.o",
                     fmt::format("{} has no object; compiling it in a temporary folder",
                                 to_text(context.build.roots().stored(source))));
      if (!result.exit.ok()) failure = measure_failure(context, compile, result.log, result.exit);
    }
    if (failure) {
      measurement.absorb(std::move(*failure));
    } else {
      ++unexplained;
    }
  }
  if (unexplained > 0) {
    measurement.gaps.push_back({GapKind::not_built, "objects of " + target.name,
                                fmt::format("{} lacks {}; build it first", target.name,
                                            counted(unexplained, "CUDA object"))});
  }
  return measurement;
}

/// Returns the files that some link takes, if that link has all its inputs.
std::set<Path> linked_files(const std::vector<BuildTarget>& targets) {
  std::set<Path> linked;
  for (const BuildTarget& target : targets) {
    for (const auto& link : {target.device_link, target.link}) {
      if (!link || !has_all_inputs(*link)) continue;
      for (const Path& file : link->input_files()) linked.insert(file);
    }
  }
  return linked;
}

void refuse_unknown_names(const std::vector<BuildTarget>& targets, const Words& wanted) {
  Words known;
  for (const BuildTarget& target : targets) known.push_back(target.name);
  for (const std::string& name : wanted) {
    if (!is_among(name, known))
      fail("this build has no target \"{}\"; it has {}", name, list_some(known, 10));
  }
}

}  // namespace

Measurement measure_built_target(const Context& context, const BuildTarget& target) {
  Measurement measurement = measure_target(context, target, Progress::linked);
  if (const auto link = host_link_of(context.build, target))
    measurement.absorb(measure_shared_libraries(context, *link));
  return measurement;
}

std::vector<TargetMeasurement> measure_folder_targets(const Context& context,
                                                      const std::vector<BuildTarget>& targets,
                                                      const Words& wanted) {
  refuse_unknown_names(targets, wanted);
  const std::set<Path> linked = linked_files(targets);
  const auto is_linked = [&](const Path& file) { return linked.contains(file); };
  std::size_t compiles_left = 3;
  std::vector<TargetMeasurement> found;
  for (const BuildTarget& target : targets) {
    if (!wanted.empty() && !is_among(target.name, wanted)) continue;
    const Progress progress = progress_of(target);
    // A library counts in the links that take it.
    if (wanted.empty() && progress == Progress::compiling && !target.link &&
        (std::ranges::any_of(target.objects, is_linked) ||
         (target.file && is_linked(*target.file)))) {
      continue;
    }
    Measurement measurement = measure_target(context, target, progress);
    // Of several configurations, most are never built.
    if (progress == Progress::compiling &&
        (target.config.empty() || std::ranges::any_of(target.objects, is_file))) {
      measurement.absorb(measure_missing_objects(context, target, compiles_left));
    }
    if (!measurement.modules.empty() || !measurement.gaps.empty())
      found.push_back({&target, std::move(measurement)});
  }
  return found;
}

}  // namespace cuda_budget
