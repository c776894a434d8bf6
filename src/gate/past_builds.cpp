#include "gate/past_builds.hpp"

#include "blame/git.hpp"
#include "budget/baseline.hpp"
#include "compare/diff.hpp"
#include "compare/size_diff.hpp"
#include "stored/baseline_file.hpp"
#include "stored/json.hpp"
#include "support/lists.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

namespace fs = std::filesystem;

std::optional<Snapshot> snapshot_in(const Path& file) {
  try {
    if (is_file(file)) return parse_snapshot(MappedFile(file).bytes(), file.string());
  } catch (const Error& error) {
    trace("an earlier build cannot be compared with: {}", error.what());
  }
  return std::nullopt;
}

bool are_one_file(const Path& one, const Path& other) {
  std::error_code missing;
  return fs::equivalent(one, other, missing);
}

/// Files are only ever replaced whole, so two names can share one.
void keep_as(const Path& file, const Path& copy) {
  discard_file(copy);
  std::error_code no_link;
  fs::create_hard_link(file, copy, no_link);
  if (no_link) write_atomically(copy, read_file(file));
}

}  // namespace

ThisBuild::ThisBuild(const Plan& plan, const Measured& measured, const Basis& basis)
    : plan_(&plan), flags_(flags_by_source(measured, FlagsKept::all)) {
  std::string states;
  for (const Path& file : basis.inputs) states += file == plan.file ? "" : file_state(file);
  for (const Path& file : basis.shared_libraries) states += file_state(file);
  // A command that failed has made nothing, so only what it was given tells it from the last.
  for (const auto& [unit, compile] : measured.provenance.compiles)
    states += measured.complete ? "" : file_state(compile.object) + file_state(compile.source);
  inputs_ = checksum(states);
  is_new_ =
      !is_file(plan.paths.latest_inputs()) || read_file(plan.paths.latest_inputs()) != inputs_;
}

void ThisBuild::recall(Criteria& criteria) const {
  const TargetPaths& paths = plan_->paths;
  criteria.last_pass = read_last_pass(*plan_);
  const Path previous = is_new_ ? paths.latest_snapshot() : paths.previous_snapshot();
  criteria.previous_passed = are_one_file(previous, paths.last_snapshot());
  if (!criteria.previous_passed) criteria.previous = snapshot_in(previous);
}

void ThisBuild::remember(const Report& report, bool as_last_pass) const {
  const TargetPaths& paths = plan_->paths;
  if (is_new_ && is_file(paths.latest_snapshot()))
    keep_as(paths.latest_snapshot(), paths.previous_snapshot());
  if (is_new_ || !is_file(paths.latest_snapshot())) {
    Snapshot snapshot = snapshot_of(report.modules, report.toolkit);
    snapshot.size = size_snapshot_of(report.size);
    snapshot.flags = flags_;
    snapshot.commit = checked_out_commit(plan_->roots.source);
    snapshot.is_partial = !report.complete;
    write_atomically(paths.latest_snapshot(), to_baseline_file(snapshot));
    write_atomically(paths.latest_inputs(), inputs_);
  }
  if (!as_last_pass) return;
  // Comparing needs only the snapshot, which is far quicker to read. The report is for people.
  keep_as(paths.latest_snapshot(), paths.last_snapshot());
  keep_as(paths.report(), paths.last_report());
}

std::optional<Snapshot> read_last_pass(const Plan& plan) {
  return snapshot_in(plan.paths.last_snapshot());
}

void note_start_of_build(const Plan& plan) {
  if (is_file(plan.paths.summary_stamp())) write_atomically(plan.paths.start_of_build(), "");
}

Diff latest_change(const std::vector<Plan>& plans) {
  std::vector<std::pair<const Plan*, Diff>> diffs;
  bool has_two_builds = false;
  for (const Plan& plan : plans) {
    const auto before = snapshot_in(plan.paths.previous_snapshot());
    const auto after = snapshot_in(plan.paths.latest_snapshot());
    if (!before || !after) continue;
    has_two_builds = true;
    std::error_code missing;
    if (fs::last_write_time(plan.paths.latest_snapshot(), missing) >=
        fs::last_write_time(plan.paths.start_of_build(), missing))
      diffs.emplace_back(&plan, compare(*before, *after));
  }
  if (!has_two_builds)
    fail(
        "no target with a budget has been built twice in this folder, so there is no change to "
        "show");
  Diff all = diffs.size() == 1 ? diffs.front().second : Diff{};
  if (diffs.size() > 1) {
    for (auto& [plan, diff] : diffs) {
      for (ModuleChange& module : diff.modules) module.part = module.part.within(plan->name);
      append(all.modules, std::move(diff.modules));
      append(all.kernels, std::move(diff.kernels));
      append(all.other_code, std::move(diff.other_code));
    }
    // A library's kernels are also those of every target that links it.
    for (std::vector<KernelChange>* kernels : {&all.kernels, &all.other_code}) {
      std::set<std::tuple<std::string, std::string, Location, Arch>> seen;
      std::erase_if(*kernels, [&](const KernelChange& kernel) {
        return !seen.emplace(kernel.name, kernel.signature, kernel.source, kernel.arch).second;
      });
    }
  }
  all.before = {Reference::Kind::previous};
  return all;
}

}  // namespace cuda_budget
