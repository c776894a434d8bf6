#include "compiler/runner.hpp"

#include <algorithm>
#include <utility>

#include "compiler/cache.hpp"
#include "os/console.hpp"
#include "os/system.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"
#include "support/parallel.hpp"
#include "support/trace.hpp"

namespace cuda_budget {

namespace {

/// A probe has the flags of the build's environment among its own, less those that write files. Its
/// temporary files lie in the scratch folder, so that none is left if it is killed. A launcher in
/// the guise of nvcc lets it pass.
Command confined(const Command& command, const Path& scratch) {
  if (on_windows) return command;
  Words words{
      "/bin/sh", "-c",
      R"(unset NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS; export TMPDIR="$0" CUDA_BUDGET_WATCHED=1; exec "$@")",
      scratch};
  append(words, command.words);
  return {command.folder, words};
}

}  // namespace

std::chrono::seconds parse_probe_seconds(std::string_view text) {
  constexpr std::uint64_t a_week = std::uint64_t{7} * 24 * 60 * 60;
  const auto seconds = parse_number(trim(text));
  if (!seconds) fail("CUDA_BUDGET_PROBE_SECONDS takes a whole number of seconds, not \"{}\"", text);
  return std::chrono::seconds(std::min(*seconds, a_week));
}

ProbeSettings with_environment(ProbeSettings settings) {
  if (const std::string seconds = environment("CUDA_BUDGET_PROBE_SECONDS"); !seconds.empty()) {
    settings.time_limit = parse_probe_seconds(seconds);
  }
  return settings;
}

Path ScratchRunner::new_folder() {
  if (!scratch_) scratch_.emplace();
  Path folder = scratch_->path() / std::to_string(++folders_made_);
  std::filesystem::create_directory(folder);
  return folder;
}

std::vector<ProbeResult> ScratchRunner::run_all(const std::vector<Probe>& probes) {
  if (probes.empty()) return {};
  if (!announcement_.empty()) print_notice(std::exchange(announcement_, {}));
  if (!deadline_ && !std::ranges::all_of(probes, &Probe::measures)) {
    deadline_ = std::chrono::steady_clock::now() + settings_.time_limit;
  }
  std::vector<Path> folders(probes.size());
  for (Path& folder : folders) folder = new_folder();
  const Path cache = settings_.cache_folder.value_or(folders.front().parent_path() / "cache");
  std::vector<ProbeResult> results(probes.size());
  for_each_index(probes.size(),
                 [&](std::size_t i) { results[i] = run_in(folders[i], probes[i], cache); });
  trim_cache(cache);
  return results;
}

ProbeResult ScratchRunner::run_in(const Path& folder, const Probe& probe, const Path& cache) const {
  using Clock = std::chrono::steady_clock;
  ProbeResult result{probe.command(folder), {}, folder};
  if (auto kept = restore_from_cache(cache, probe, folder)) {
    trace("probe for {}: found in the cache", probe.purpose);
    result.run = std::move(*kept);
    return result;
  }
  const Deadline deadline = probe.measures ? Deadline{} : deadline_;
  const auto start = Clock::now();
  if (deadline && start >= *deadline) {
    trace("probe for {}: not run, since the time is up", probe.purpose);
    result.run = {{1, 0}, {}, true};
    return result;
  }
  if (!probe.notice.empty()) print_notice(probe.notice);
  for (const auto& [name, content] : probe.files) write_atomically(folder / name, content);
  if (probe.prepare) probe.prepare(folder);
  trace("probe for {}: {}", probe.purpose, join(result.command.words, " "));
  result.run = capture(confined(result.command, folder.parent_path()), deadline);
  const auto took = (Clock::now() - start) / std::chrono::milliseconds(1);
  if (result.run.exit.ok()) {
    trace("probe for {}: done in {} ms", probe.purpose, took);
    keep_in_cache(cache, probe, result, probe.finish ? probe.finish(result) : std::vector<Path>{});
  } else {
    trace("probe for {}: {} after {} ms: {}", probe.purpose,
          result.run.out_of_time ? "out of time" : "failed", took, trim(result.run.output));
    if (probe.is_lasting_refusal && probe.is_lasting_refusal(result))
      keep_in_cache(cache, probe, result, {});
  }
  return result;
}

}  // namespace cuda_budget
