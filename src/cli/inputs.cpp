#include "cli/inputs.hpp"

#include <algorithm>
#include <set>

#include "format/json.hpp"
#include "state/store.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

bool is_stored_file(const Path& path) {
  return is_file(path) && looks_like_json(MappedFile(path).bytes());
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

/// Several saved reports read as one. Their modules already carry their targets' names.
Report read_all_saved(const std::vector<Path>& paths) {
  Report all = read_saved(paths.front());
  const auto qualify = [](Report& report) {
    for (Module& module : report.modules) {
      module.part = module.part.within(report.target);
    }
  };
  if (paths.size() > 1) qualify(all);
  for (std::size_t i = 1; i < paths.size(); ++i) {
    Report next = read_saved(paths[i]);
    qualify(next);
    all.target += ", " + next.target;
    all.verdict = std::max(all.verdict, next.verdict);
    all.complete &= next.complete;
    all.history.reset();
    append(all.violations, std::move(next.violations));
    append(all.gaps, std::move(next.gaps));
    append(all.warnings, std::move(next.warnings));
    append(all.findings, std::move(next.findings));
    append(all.modules, std::move(next.modules));
  }
  return all;
}

Measured measure_binaries(const std::vector<Path>& paths, const InputOptions& options,
                          ProbeRunner& probes) {
  Measured measured = measure(Build({std::filesystem::current_path(), {}}),
                              LooseFiles{paths, options.link}, probes, options.measuring);
  if (!measured.gaps.empty()) throw Error(measured.gaps.front().reason);
  return measured;
}

Measured measure_build_folder(const Path& path, const InputOptions& options, ProbeRunner& probes) {
  const BuildFolder folder = read_build_folder(path);
  Build build(folder.roots, folder.nvcc);
  build.add_commands(folder);
  for (const BuildTarget& target : folder.targets) {
    for (const Path& object : target.objects) build.add_object(object, target.name);
    for (Record& link : read_link_records(StatePaths::of_build(folder.roots.build), target.name)) {
      build.add_recorded_link(target.name, std::move(link));
    }
  }
  return measure(build, FolderTargets{path.filename(), folder.targets, options.targets}, probes,
                 {.may_repeat_lto = options.measuring.may_repeat_lto});
}

}  // namespace

Input read_inputs(const InputOptions& options, ProbeRunner& probes) {
  std::vector<Path> paths;
  std::set<Path> seen;
  for (const std::string& word : options.paths) {
    if (seen.insert(resolve(word)).second) paths.push_back(resolve(word));
  }
  if (const auto folder = std::ranges::find_if(paths, is_folder); folder != paths.end()) {
    if (!is_build_folder(*folder)) {
      fail("{} is a folder, but not a CMake build folder: it has no CMakeCache.txt",
           folder->string());
    }
    if (paths.size() > 1 || options.link) {
      fail("a build folder must be the only path, and takes no --link");
    }
    return measure_build_folder(*folder, options, probes);
  }
  if (!options.targets.empty()) fail("--target needs a build folder");
  const auto saved = static_cast<std::size_t>(std::ranges::count_if(paths, is_stored_file));
  if (saved == 0) return measure_binaries(paths, options, probes);
  if (saved != paths.size() || options.link) {
    fail("saved reports cannot be mixed with binaries or linked");
  }
  return read_all_saved(paths);
}

}  // namespace cuda_budget
