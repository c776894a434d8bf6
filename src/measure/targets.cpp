#include "measure/targets.hpp"

#include <algorithm>
#include <set>

#include "compiler/side_commands.hpp"
#include "compiler/toolkit.hpp"
#include "measure/built_files.hpp"
#include "measure/device_link.hpp"
#include "measure/failed/command.hpp"
#include "measure/failed/compile.hpp"
#include "measure/final_code.hpp"
#include "measure/relink.hpp"
#include "measure/shared_libraries.hpp"
#include "project/build_tool.hpp"
#include "stored/spelling.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// The last step of a target whose output can be trusted.
enum class Progress : std::uint8_t { compiling, compiled, device_linked, linked };

bool has_all_inputs(const Invocation& link) {
  return std::ranges::all_of(link.input_files(), [](const Path& input) {
    return is_shared_library(input) || is_file(input);
  });
}

Progress progress_of(const BuildTarget& target) {
  const bool device_linked =
      !target.device_link || is_made_from_present_inputs(*target.device_link);
  if (target.link && device_linked && is_made_from_present_inputs(*target.link) &&
      has_all_inputs(*target.link)) {
    return Progress::linked;
  }
  if (!target.device_link || !has_all_inputs(*target.device_link)) return Progress::compiling;
  return device_linked ? Progress::device_linked : Progress::compiled;
}

std::vector<Path> existing(std::vector<Path> files) {
  std::erase_if(files, [](const Path& file) { return !is_file(file); });
  return files;
}

/// Whether the build has made all of the target.
bool is_built(const BuildTarget& target, Progress progress) {
  if (target.link) return progress == Progress::linked;
  return std::ranges::all_of(target.objects, is_file) && (!target.file || is_file(*target.file));
}

/// Every way of asking about a target ends here.
ModuleCollector measure_target(const Context& context, const BuildTarget& target,
                               Progress progress) {
  if (progress == Progress::linked) {
    if (target.file && !target.is_archive) return measure_linked_file(context, *target.file);
    return measure_files(context, target.file ? std::vector{*target.file} : target.objects);
  }
  // Through a wrapper or Clang's new driver, the device link is a hidden part of the host link.
  if (target.link && !target.device_link && has_all_inputs(*target.link) &&
      (target.link->is_offload_link() || target.link->wrapper())) {
    std::vector<Path> inputs = link_inputs(*target.link);
    std::erase_if(inputs, [](const Path& file) {
      return is_shared_library(file) || is_toolkit_library(file);
    });
    return measure_as_link(context, inputs);
  }
  std::vector<Path> files = existing(target.objects);
  if (context.options.as_if_linked && target.link && has_all_inputs(*target.link)) {
    for (const Path& input : link_inputs(*target.link)) {
      if (input.extension() == ".a" && input.is_within(context.build.roots().build))
        files.push_back(input);
    }
  }
  if (progress == Progress::compiling || !target.device_link) return measure_files(context, files);
  ModuleCollector collector = progress == Progress::device_linked
                                  ? measure_device_link(context, *target.device_link,
                                                        {target.device_link->linked_file()}, {})
                                  : run_device_link(context, *target.device_link);
  if (collector.complete) collector.absorb(measure_whole_programs(context, files));
  return collector;
}

std::optional<ModuleCollector> compile_again(const Context& context, const Invocation& compile) {
  const Path& source = compile.sources.front();
  const std::string notice = formatted("{} has no object; compiling it in a temporary folder",
                                       to_text(context.build.roots().stored(source)));
  if (!compile.is_cuda()) {
    auto failure = measure_wrapped_compile(context, compile, notice);
    if (failure) failure->complete = false;
    return failure;
  }
  const Rerun result =
      compile_to(context.probes, compile, source, context.probes.new_folder() / "probe.o", notice);
  return result.exit.ok() ? std::nullopt
                          : measure_failure(context, compile, result.log, result.exit);
}

/// A missing object may be one that ptxas refused, so the first few are compiled again to see.
/// `compiles_left` counts down over all targets.
ModuleCollector measure_missing_objects(const Context& context, const BuildTarget& target,
                                        std::size_t& compiles_left) {
  ModuleCollector collector;
  std::size_t unexplained = 0;
  bool lacks_trust = false;
  for (const Invocation& compile : target.compiles) {
    if (std::ranges::all_of(compile.objects(), is_file) ||
        !(compile.is_cuda() || compile.wrapper()))
      continue;
    std::optional<ModuleCollector> failure;
    lacks_trust |= compile.barred == Obstacle::not_trusted;
    if (compile.phase == Phase::compile && compile.sources.size() == 1 && !compile.barred &&
        compiles_left > 0) {
      --compiles_left;
      failure = compile_again(context, compile);
    }
    if (failure) {
      collector.absorb(std::move(*failure));
    } else {
      ++unexplained;
    }
  }
  if (unexplained > 0) {
    collector.gaps.push_back({GapKind::not_built, "objects of " + target.name,
                              formatted("{} lacks {}; build it first{}", target.name,
                                        counted(unexplained, "CUDA object"),
                                        lacks_trust ? ". To see why a compile fails, add --trust, "
                                                      "which runs this build folder's commands"
                                                    : "")});
  }
  return collector;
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

ModuleCollector measure_built_target(const Context& context, const BuildTarget& target,
                                     Coverage coverage) {
  ModuleCollector collector = measure_target(context, target, Progress::linked);
  const auto is_empty = [&] { return collector.modules.empty() && collector.gaps.empty(); };
  const bool is_bystander = is_empty() && coverage == Coverage::if_it_holds_code;
  if (target.file && !target.is_archive && !is_bystander) {
    collector.absorb(measure_shared_libraries(context, *target.file));
  }
  if (is_empty() && coverage == Coverage::required) {
    collector.gaps.push_back(
        {GapKind::no_device_code, target.name, "no device code was seen in it"});
  }
  return collector;
}

std::vector<TargetModules> measure_folder_targets(const Context& context,
                                                  const FolderTargets& request) {
  const Words& wanted = request.wanted;
  refuse_unknown_names(request.targets, wanted);
  const std::set<Path> linked = linked_files(request.targets);
  const auto is_linked = [&](const Path& file) { return linked.contains(file); };
  std::size_t compiles_left = 3;
  std::vector<TargetModules> found;
  for (const BuildTarget& target : request.targets) {
    if (!wanted.empty() && !is_among(target.name, wanted)) continue;
    const Progress progress = progress_of(target);
    const bool in_a_link = wanted.empty() && progress == Progress::compiling && !target.link &&
                           (std::ranges::any_of(target.objects, is_linked) ||
                            (target.file && is_linked(*target.file)));
    const auto budget = request.budgeted.find({target.config, target.name});
    const bool has_budget = budget != request.budgeted.end();
    if (in_a_link && !has_budget) continue;
    if (has_budget && is_built(target, progress)) {
      found.push_back(
          {&target, measure_built_target(context, target, budget->second.coverage), in_a_link});
      continue;
    }
    // Of several configurations most are never built, and nor are most excluded targets.
    const bool is_expected =
        target.config.empty() &&
        (has_budget ? budget->second.in_all : target.in_all || !wanted.empty());
    if (has_budget && !is_expected && std::ranges::none_of(target.objects, is_file)) continue;
    ModuleCollector collector = measure_target(context, target, progress);
    if (progress == Progress::compiling &&
        (is_expected || std::ranges::any_of(target.objects, is_file))) {
      collector.absorb(measure_missing_objects(context, target, compiles_left));
    }
    if (has_budget && budget->second.in_all && collector.gaps.empty() &&
        !context.options.as_if_linked) {
      collector.gaps.push_back(
          {GapKind::not_built, target.name,
           formatted("the build has not finished {}; build it first", target.name)});
    }
    if (!collector.modules.empty() || !collector.gaps.empty())
      found.push_back({&target, std::move(collector), in_a_link});
  }
  return found;
}

}  // namespace cuda_budget
