#include "cli/inputs.hpp"

#include <algorithm>
#include <set>

#include "explain/combined.hpp"
#include "gate/build_verdict.hpp"
#include "gate/store.hpp"
#include "inputs/any_files.hpp"
#include "inputs/folder_scan.hpp"
#include "measure/stored_code.hpp"
#include "os/console.hpp"
#include "os/system.hpp"
#include "os/wildcards.hpp"
#include "pipeline/pipeline.hpp"
#include "project/records.hpp"
#include "stored/json.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

bool is_stored_file(const Path& path) {
  return is_file(path) && !is_compile_database(path) && looks_like_json(MappedFile(path).bytes());
}

Report read_saved(const Path& path) {
  const MappedFile file(path);
  if (stored_kind(file.bytes(), path.string()) != StoredKind::record) {
    return parse_report(file.bytes(), path.string());
  }
  Record record = parse_record(file.bytes(), path.string());
  Report report;
  report.target = record.source ? to_text(*record.source) : record.object;
  report.toolkit = record.toolkit;
  report.modules = std::move(record.modules);
  return report;
}

/// Several saved reports read as one. Those of one target are told apart by their files.
Report read_all_saved(const std::vector<Path>& paths) {
  std::vector<Report> reports;
  std::multiset<std::string> targets;
  for (const Path& path : paths) targets.insert(reports.emplace_back(read_saved(path)).target);
  if (reports.size() == 1) return std::move(reports.front());
  Words owners;
  for (std::size_t i = 0; i < reports.size(); ++i) {
    const bool is_unique = targets.count(reports[i].target) == 1;
    const std::string owner =
        is_unique ? reports[i].target : paths[i].lexically_proximate(current_folder()).string();
    for (Module& module : reports[i].modules) module.part = module.part.within(owner);
    reports[i] = with_keys(std::move(reports[i]), [&](const ModuleKey& key) {
      return is_unique ? key : ModuleKey{owner, key.part, key.arch};
    });
    owners.push_back(owner);
  }
  return combined(join(owners, ", "), std::move(reports));
}

Roots with_vendored(Roots roots, const InputOptions& options) {
  for (const std::string& folder : options.vendored) roots.vendored.push_back(resolve(folder));
  return roots;
}

Build build_of_loose_files(const InputOptions& options) {
  return Build(with_vendored({current_folder(), {}}, options), {},
               unless_probes_are_off(options.trusted ? Trust::all : Trust::sealed));
}

Trust trust_in_folder(const Path& folder, const InputOptions& options) {
  return options.trusted || is_sealed(StatePaths::of_build(folder)) ? Trust::all : Trust::own_tools;
}

BuildFolder read_folder(const Path& path, const InputOptions& options) {
  BuildFolder folder =
      read_build_folder(path, unless_probes_are_off(trust_in_folder(path, options)));
  folder.roots = with_vendored(folder.roots, options);
  return folder;
}

/// The inner builds of a superbuild add their targets, each named after its folder.
BuildFolder read_with_inner_builds(const Path& path, const InputOptions& options) {
  BuildFolder all = read_folder(path, options);
  for (const Path& inner : inner_builds_of(path)) {
    try {
      for (BuildTarget& target : read_folder(inner, options).targets) {
        target.name = (inner.lexically_relative(path) / target.name).string();
        all.targets.push_back(std::move(target));
      }
    } catch (const Error& error) {
      print_warning(formatted("an inner build is passed over: {}", error.what()));
    }
  }
  return all;
}

std::optional<AnyFiles> any_files_in(const std::vector<Path>& paths, const InputOptions& options,
                                     ProbeRunner& probes) {
  AnyFileOptions any{
      with_vendored({current_folder(), {}}, options), {}, options.trusted, options.link};
  for (const std::string& word : options.archs) {
    if (const auto arch = Arch::parse(word)) any.archs.push_back(*arch);
  }
  return gather_files(paths, any, probes);
}

Measured measure_binaries(const std::vector<Path>& paths, const InputOptions& options,
                          ProbeRunner& probes) {
  Measured measured = measure(build_of_loose_files(options), LooseFiles{paths, options.link},
                              probes, options.measuring);
  for (const Gap& gap : measured.gaps) {
    if (gap.kind == GapKind::unreadable || gap.kind == GapKind::driver_code)
      throw Error(gap.reason);
  }
  return measured;
}

Build build_in(const BuildFolder& folder) {
  Build build(folder.roots, folder.compilers, folder.trust);
  build.add_commands(folder);
  for (const BuildTarget& target : folder.targets) {
    for (const Path& object : target.objects) build.add_object(object, target.name);
    if (const auto& link = target.link; link && is_among("-shared", link->flags))
      build.add_shared_library({target.name, link->linked_file()});
    for (Record& link : read_link_records(StatePaths::of_build(folder.roots.build), target.name)) {
      build.add_recorded_link(target.name, std::move(link));
    }
  }
  return build;
}

Input read_build(const Path& path, BuildFolder folder, const InputOptions& options,
                 ProbeRunner& probes) {
  std::vector<Plan> plans = read_plans(StatePaths::of_build(folder.roots.build));
  std::set<Path> vendored;
  for (const Plan& plan : plans)
    vendored.insert(plan.roots.vendored.begin(), plan.roots.vendored.end());
  append(folder.roots.vendored, {vendored.begin(), vendored.end()});
  const Build build = build_in(folder);
  const FolderTargets request{path.filename(), folder.targets, options.targets};
  const MeasureOptions measuring{
      .reading = {.digests_code = options.measuring.reading.digests_code},
      .as_if_linked = options.search.is_asked_for(),
      .size_detail = options.measuring.size_detail};
  std::erase_if(plans, [](const Plan& plan) { return plan.mode == Mode::off; });
  if (plans.empty() || !options.with_budgets) return measure(build, request, probes, measuring);
  return verdict_of_build(build, request, plans, trust_in_folder(path, options), probes, measuring,
                          options.search);
}

/// Where any build of a superbuild has budgets, each gives its own verdict.
Input read_builds(const Path& path, const InputOptions& options, ProbeRunner& probes) {
  std::vector<Path> builds =
      options.with_budgets && options.targets.empty() ? inner_builds_of(path) : std::vector<Path>{};
  builds.insert(builds.begin(), path);
  if (!options.with_budgets || std::ranges::none_of(builds, has_budgets))
    return read_build(path, read_with_inner_builds(path, options), options, probes);
  if (builds.size() == 1) return read_build(path, read_folder(path, options), options, probes);
  std::vector<Report> reports;
  std::vector<TargetVerdict> verdicts;
  for (const Path& build : builds) {
    Input input = read_build(build, read_folder(build, options), options, probes);
    Measured* measured = std::get_if<Measured>(&input);
    Report report = measured != nullptr ? assess(std::move(*measured), {}, probes, options.search)
                                        : std::get<Report>(std::move(input));
    append(verdicts, report.targets);
    const std::string owner = build.lexically_relative(path.parent_path()).string();
    reports.push_back(with_keys(std::move(report), [&](const ModuleKey& key) {
      return ModuleKey{owner + "/" + key.target, key.part, key.arch};
    }));
  }
  Report all = combined(path.filename(), std::move(reports));
  all.targets = std::move(verdicts);
  return all;
}

/// Returns the paths, each once. They are one build folder, or all saved files, or all other input.
std::vector<Path> checked_paths(const InputOptions& options) {
  std::vector<Path> paths;
  std::set<Path> seen;
  for (const std::string& word : options.paths) {
    // The shells of Windows leave wildcards to the program.
    for (const Path& path : on_windows ? expand_wildcards(word) : std::vector{resolve(word)}) {
      if (seen.insert(path).second) paths.push_back(path);
    }
  }
  if (std::ranges::any_of(paths, is_build_folder)) {
    if (paths.size() > 1 || options.link) {
      fail("a build folder must be the only path, and takes no --link");
    }
    return paths;
  }
  if (!options.targets.empty()) fail("--target needs a build folder");
  const auto saved = static_cast<std::size_t>(std::ranges::count_if(paths, is_stored_file));
  if (saved > 0 && (saved != paths.size() || options.link)) {
    fail("saved reports cannot be mixed with binaries or linked");
  }
  return paths;
}

}  // namespace

bool has_budgets(const Path& build) {
  return std::ranges::any_of(read_plans(StatePaths::of_build(build)),
                             [](const Plan& plan) { return plan.mode != Mode::off; });
}

ProbeSettings probe_settings_for(const InputOptions& options) {
  const StatePaths state = StatePaths::of_build(resolve(options.paths.front()));
  const Path cache = is_sealed(state) && !options.search.blames_all()
                         ? state.probe_cache()
                         : user_cache_folder() / "cuda-budget/probes";
  ProbeSettings settings{.cache_folder = cache.is_absolute() ? std::optional(cache) : std::nullopt};
  if (options.search.is_asked_for()) settings.time_limit = std::chrono::weeks(1);
  return with_environment(settings);
}

std::vector<Measured> read_each_target(const InputOptions& options, ProbeRunner& probes) {
  const Path path = resolve(options.paths.at(0));
  const BuildFolder folder = read_folder(path, options);
  const Build build = build_in(folder);
  FolderTargets request{path.filename(), folder.targets, options.targets};
  for (const BuildTarget& target : folder.targets)
    request.budgeted[{target.config, target.name}] = {Coverage::if_it_holds_code, false};
  std::vector<Measured> targets;
  for (TargetFigures& one : measure_each(build, request, probes, options.measuring)) {
    if (!one.in_a_link) targets.push_back(for_target(std::move(one.measured), one.target->name));
  }
  return targets;
}

Input read_inputs(const InputOptions& options, ProbeRunner& probes) {
  const std::vector<Path> paths = checked_paths(options);
  if (is_build_folder(paths.front())) return read_builds(paths.front(), options, probes);
  if (is_stored_file(paths.front())) return read_all_saved(paths);
  if (const auto files = any_files_in(paths, options, probes))
    return measure(files->build, files->request, probes, options.measuring);
  return measure_binaries(paths, options, probes);
}

SizeInput read_size_inputs(const InputOptions& options, ProbeRunner& probes) {
  std::vector<Path> paths = checked_paths(options);
  if (is_build_folder(paths.front())) {
    const BuildFolder folder = read_with_inner_builds(paths.front(), options);
    const FolderTargets request{paths.front().filename(), folder.targets, options.targets};
    return {options.targets.empty() ? request.name : join(options.targets, ", "),
            ledger_of(build_in(folder), request, options.measuring),
            {}};
  }
  // A record holds no sizes, but lies beside the object that it was made of.
  std::vector<Path> objects = paths;
  for (Path& path : objects) path.replace_extension().replace_extension();
  const auto is_recorded = [&](const Path& object) {
    return is_file(object) && is_among(record_path(object), paths);
  };
  if (std::ranges::all_of(objects, is_recorded)) paths = objects;
  if (is_stored_file(paths.front())) {
    Report saved = read_all_saved(paths);
    return {saved.target, {}, std::move(saved.size)};
  }
  const std::string name = paths.size() == 1 ? paths.front().filename().string() : "inputs";
  const std::optional<AnyFiles> files = any_files_in(paths, options, probes);
  if (!files)
    return {name,
            ledger_of(build_of_loose_files(options), LooseFiles{paths, options.link},
                      options.measuring),
            {}};
  if (const auto* failure = std::get_if<FailedCommand>(&files->request))
    fail("{} does not compile: {}", failure->name, list_some(failure->log.errors, 1));
  if (const auto* all = std::get_if<FolderFiles>(&files->request);
      all != nullptr && !all->code->gaps.empty())
    throw Error(all->code->gaps.front().reason);
  return {name,
          ledger_of(files->build, files->request, options.measuring),
          {},
          files->package_bytes,
          files->packing};
}

}  // namespace cuda_budget
