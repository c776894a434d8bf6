// Runs probes for real: each in a scratch folder, several at once, within a time limit, and not at
// all if the result is in the cache.
#pragma once

#include <atomic>
#include <chrono>
#include <optional>

#include "compiler/probe.hpp"

namespace cuda_budget {

/// Reads a value of `CUDA_BUDGET_PROBE_SECONDS`, and throws if it is not a whole number of seconds.
std::chrono::seconds parse_probe_seconds(std::string_view text);

struct ProbeSettings {
  /// The time that all the probes which do not measure may take, from the start of the first.
  std::chrono::milliseconds time_limit = std::chrono::seconds(60);
  /// Results are kept here for later runs. Without it, they last only as long as the runner.
  std::optional<Path> cache_folder = std::nullopt;
};

/// Returns the settings as `CUDA_BUDGET_PROBE_SECONDS` in the environment changes them.
ProbeSettings with_environment(ProbeSettings settings);

/// Only one thread at a time may call it. Its scratch folder goes when it is destroyed.
class ScratchRunner : public ProbeRunner {
 public:
  explicit ScratchRunner(ProbeSettings settings = {}) : settings_(std::move(settings)) {}

  std::vector<ProbeResult> run_all(const std::vector<Probe>& probes) override;
  Path new_folder() override;
  void announce_first(const std::string& notice) override { announcement_ = notice; }

 private:
  [[nodiscard]] ProbeResult run_in(const Path& folder, const Probe& probe, const Path& cache) const;

  ProbeSettings settings_;
  std::optional<TemporaryFolder> scratch_;  ///< A build that passes never makes one.
  std::size_t folders_made_ = 0;
  Deadline deadline_;
  std::string announcement_;
};

}  // namespace cuda_budget
