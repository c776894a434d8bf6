#include "measure/targets.hpp"

#include <algorithm>
#include <set>
#include <utility>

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
  if (!compile.is_cuda() && compile.wrapper()) {
    auto failure = measure_wrapped_compile(context, compile, notice);
    if (failure) failure->complete = false;
    if (failure) return failure;
  }
  const Rerun result = compile.is_cuda()
                           ? compile_to(context.probes, compile, source,
                                        context.probes.new_folder() / "probe.o", notice)
                           : host_command_again(context.probes, compile, notice);
  if (result.exit.ok()) return std::nullopt;
  return measure_failure(context, compile, result.log, result.exit);
}

/// A compiler writes the list of its headers first, and Ninja removes that only after a success.
bool was_started(const Invocation& compile) {
  return is_file(compile.objects().at(0).string() + ".d");
}

/// How many more compiles may be repeated, over all targets.
struct CompilesLeft {
  std::size_t started = 8;
  std::size_t of_cuda = 3;
  std::size_t of_host = 3;

  bool take(const Invocation& compile) {
    std::size_t& others = compile.is_cuda() || compile.wrapper() ? of_cuda : of_host;
    std::size_t& left = was_started(compile) ? started : others;
    return std::exchange(left, std::max<std::size_t>(left, 1) - 1) > 0;
  }
};

/// A step that left no output, and that is not run again, may have failed. That is no success.
ModuleCollector unfinished(const BuildTarget& target, const std::string& state, bool lacks_trust) {
  ModuleCollector collector;
  collector.complete = false;
  collector.warnings.push_back(
      {{},
       formatted("{} {}, so its build has failed or is not finished{}", target.name, state,
                 lacks_trust
                     ? ". To see which, add --trust, which runs this build folder's commands"
                     : "")});
  return collector;
}

/// A missing object may be one that the compiler refused, so the likeliest are compiled again to
/// see.
ModuleCollector measure_missing_objects(const Context& context, const BuildTarget& target,
                                        CompilesLeft& left) {
  ModuleCollector collector;
  std::size_t not_built = 0;
  std::size_t in_doubt = 0;
  bool lacks_trust = false;
  for (const Invocation& compile : target.compiles) {
    if (compile.phase != Phase::compile || std::ranges::all_of(compile.objects(), is_file))
      continue;
    const bool is_for_device = compile.is_cuda() || compile.wrapper();
    lacks_trust |= compile.barred == Obstacle::not_trusted;
    const bool is_repeated = compile.sources.size() == 1 && is_file(compile.sources.front()) &&
                             !compile.barred && (is_for_device || collector.complete) &&
                             left.take(compile);
    std::optional<ModuleCollector> failure =
        is_repeated ? compile_again(context, compile) : std::nullopt;
    if (failure) {
      collector.absorb(std::move(*failure));
    } else if (compile.barred || (!is_repeated && was_started(compile))) {
      ++in_doubt;
    } else if (is_for_device) {
      ++not_built;
    }
  }
  if (in_doubt > 0)
    collector.absorb(unfinished(target, "lacks " + counted(in_doubt, "object"), lacks_trust));
  if (not_built > 0) {
    collector.gaps.push_back(
        {GapKind::not_built, "objects of " + target.name,
         formatted("{} lacks {}; build it first", target.name, counted(not_built, "CUDA object"))});
  }
  return collector;
}

/// A host link that has all its inputs and no output may have failed, so it is run again to see.
ModuleCollector measure_missing_output(const Context& context, const BuildTarget& target) {
  if (!target.link || is_file(target.link->linked_file()) || context.options.as_if_linked ||
      !std::ranges::all_of(target.link->input_files(), is_file))
    return {};
  const Invocation& link = *target.link;
  if (link.barred) return unfinished(target, "is not linked", link.barred == Obstacle::not_trusted);
  const Rerun result = host_command_again(
      context.probes, link,
      formatted("{} is not linked; linking it in a temporary folder", target.name));
  return result.exit.ok() ? ModuleCollector{}
                          : measure_failure(context, link, result.log, result.exit);
}

/// The gate has kept what it saw of a link with a budget, and may have removed the output itself.
void add_last_step(const Context& context, const BuildTarget& target,
                   const FolderTargets::Budget* budget, ModuleCollector& collector) {
  if (budget == nullptr) {
    if (collector.complete) collector.absorb(measure_missing_output(context, target));
  } else if (budget->in_all && collector.gaps.empty() && !context.options.as_if_linked) {
    collector.gaps.push_back(
        {GapKind::not_built, target.name,
         formatted("the build has not finished {}; build it first", target.name)});
  }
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
  CompilesLeft compiles_left;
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
    add_last_step(context, target, has_budget ? &budget->second : nullptr, collector);
    if (!collector.modules.empty() || !collector.gaps.empty() || !collector.complete)
      found.push_back({&target, std::move(collector), in_a_link});
  }
  return found;
}

}  // namespace cuda_budget
