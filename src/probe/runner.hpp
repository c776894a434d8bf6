// Runs probes for real: each in a scratch folder, several at once, within a time limit, and not at
// all if the result is in the cache.
#pragma once

#include <atomic>
#include <chrono>
#include <optional>

#include "compiler/probe.hpp"

namespace cuda_budget {

struct ProbeSettings {
  /// The time that all the probes which do not measure may take, from the start of the first.
  std::chrono::milliseconds time_limit = std::chrono::seconds(60);
  /// Results are kept here for later runs. Without it, they last only as long as the runner.
  std::optional<Path> cache_folder = std::nullopt;
};

/// Only one thread at a time may call it. Its scratch folder goes when it is destroyed.
class ScratchRunner : public ProbeRunner {
 public:
  explicit ScratchRunner(ProbeSettings settings = {}) : settings_(std::move(settings)) {}

  std::vector<ProbeResult> run_all(const std::vector<Probe>& probes) override;
  Path new_folder() override;

 private:
  [[nodiscard]] ProbeResult run_in(const Path& folder, const Probe& probe, const Path& cache) const;

  ProbeSettings settings_;
  std::optional<TemporaryFolder> scratch_;  ///< A build that passes never makes one.
  std::size_t folders_made_ = 0;
  Deadline deadline_;
};

}  // namespace cuda_budget
