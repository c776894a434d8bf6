#include "cli/commands.hpp"

#include <algorithm>

#include "budget/size_limits.hpp"
#include "cli/criteria.hpp"
#include "cli/narrowing.hpp"
#include "cli/output.hpp"
#include "compare/diff.hpp"
#include "compare/size_diff.hpp"
#include "gate/past_builds.hpp"
#include "pipeline/pipeline.hpp"
#include "probe/whole_names.hpp"
#include "project/build_folder.hpp"
#include "render/text.hpp"
#include "stored/json.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

int show(const Request& request, const Report& report, const Sections& sections,
         const std::string& if_silent) {
  write_report(request, report, sections, if_silent);
  return report.verdict == Verdict::fail ? exit_violation : exit_ok;
}

const std::vector<Module>& modules_of(const Input& input) {
  return std::visit([](const auto& either) -> const std::vector<Module>& { return either.modules; },
                    input);
}

Snapshot snapshot_at(const Request& request, const std::string& path) {
  if (is_file(path)) {
    const MappedFile file(path);
    if (looks_like_json(file.bytes()) && stored_kind(file.bytes(), path) == StoredKind::baseline) {
      return parse_snapshot(file.bytes(), path);
    }
  }
  InputOptions one = request.inputs;
  one.paths = {path};
  one.measuring.reading.digests_code = true;
  one.measuring.size_detail = SizeDetail::full;
  ScratchRunner probes(probe_settings_for(request.inputs));
  const Input input = read_inputs(one, probes);
  if (modules_of(input).empty()) fail("no device code seen in {}", path);
  return std::visit(
      [](const auto& either) {
        Snapshot snapshot = snapshot_of(either.modules, either.toolkit);
        snapshot.size = size_snapshot_of(either.size);
        return snapshot;
      },
      input);
}

Diff diff_for(const Request& request) {
  const Words& paths = request.inputs.paths;
  if (paths.size() == 2) {
    const Snapshot before = snapshot_at(request, paths.front());
    Diff diff = compare(before, snapshot_at(request, paths.back()));
    diff.before = {Reference::Kind::file, paths.front()};
    return diff;
  }
  if (!is_build_folder(paths.front()))
    fail("diff takes one build folder, or two things to compare, and {} is no build folder",
         paths.front());
  std::vector<Plan> plans = read_plans(StatePaths::of_build(resolve(paths.front())));
  const Words& wanted = request.inputs.targets;
  std::erase_if(plans,
                [&](const Plan& plan) { return !wanted.empty() && !is_among(plan.name, wanted); });
  return latest_change(plans);
}

}  // namespace

int run_report(Request request) {
  const Rule filter = filter_of(request);
  const bool is_for_reading =
      request.format == OutputFormat::text || request.format == OutputFormat::markdown;
  if (is_for_reading) {
    request.inputs.measuring.reading.ptx_use = PtxUse::if_figures_need_it;
    request.inputs.measuring.size_detail = SizeDetail::none;
  }
  request.inputs.with_budgets = true;
  if (request.format == OutputFormat::html) request.inputs.measuring.size_detail = SizeDetail::full;
  ScratchRunner probes(probe_settings_for(request.inputs));
  Input input = read_inputs(request.inputs, probes);
  Measured* measured = std::get_if<Measured>(&input);
  // It is never freed: the program is about to end, and a large library's takes a twelfth of the
  // time.
  Report& report = *new Report(measured != nullptr ? assess(std::move(*measured), {}, probes)
                                                   : std::get<Report>(std::move(input)));
  if (!filter.kernels.empty() ||
      (request.format == OutputFormat::text && !report.violations.empty()))
    spell_out_long_names(report.modules, probes);
  if (request.format == OutputFormat::text) {
    request.view.whole_names_of = [&](const std::vector<const Kernel*>& kernels) {
      return whole_names_of(kernels, probes);
    };
  }
  report = narrowed(std::move(report), filter);
  const bool has_tables = is_for_reading || !request.markdown_file.empty();
  return show(request, report, has_tables ? overview_sections(report, request.view) : Sections{},
              formatted("No device code seen in {}.\n", join(request.inputs.paths, ", ")));
}

int run_check(const Request& request, const std::vector<Words>& calls) {
  auto [criteria, are_explicit] = rules_for(request, calls);
  ScratchRunner probes(probe_settings_for(request.inputs));
  InputOptions inputs = request.inputs;
  inputs.with_budgets = !are_explicit && !request.accepts;
  inputs.measuring.size_detail = size_detail_for(criteria.rules);
  Input input = read_inputs(inputs, probes);
  Report* saved = std::get_if<Report>(&input);
  if (saved != nullptr && inputs.with_budgets)
    return show_check(
        request, failed_if_empty(narrowed(std::move(*saved), filter_of(request)), request), {});
  Measured measured =
      saved != nullptr ? figures_of_saved(std::move(*saved)) : std::get<Measured>(std::move(input));
  Report report =
      judged(narrowed_for_rules(std::move(measured), request, calls), criteria, request, probes);
  if (criteria.rules.empty() || !criteria.rules.front().warn_only)
    report = failed_if_empty(std::move(report), request);
  return show_check(request, report, criteria);
}

int run_diff(const Request& request) {
  const Rule filter = filter_of(request);
  Diff diff = diff_for(request);
  diff.after = request.inputs.paths.back();
  std::erase_if(diff.modules, [&](const ModuleChange& module) {
    return !filter.covers(module.arch) || !filter.kernels.empty();
  });
  ScratchRunner probes(probe_settings_for(request.inputs));
  for (std::vector<KernelChange>* kernels : {&diff.kernels, &diff.other_code})
    *kernels = narrowed(std::move(*kernels), filter, probes);
  // Sizes are compared for the whole of each side only.
  if (!filter.archs.empty() || !filter.kernels.empty()) diff.size.reset();
  write_diff(request, diff);
  return exit_ok;
}

}  // namespace cuda_budget
