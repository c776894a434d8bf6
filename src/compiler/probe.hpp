// A probe is an extra run of a tool, which recovers what the build did not leave behind. It writes
// only to a scratch folder. compiler/runner.hpp runs probes; unit tests put a script in its place.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "os/process.hpp"

namespace cuda_budget {

struct ProbeResult;

struct Probe {
  std::string purpose;  ///< The trace shows this.
  /// Gives the command, once it is told the new folder in which its files belong.
  std::function<Command(const Path& folder)> command;
  /// These files, by name, are written to that folder before the command runs.
  std::map<std::string, std::string> files = {};
  /// A probe with a fingerprint is cached. The text must change whenever anything does that the
  /// result depends on, other than the command, `files` and what `finish` returns.
  std::optional<std::string> fingerprint = std::nullopt;
  /// A probe that measures is part of the verdict, so no time limit cuts it short.
  bool measures = false;
  std::string notice = {};  ///< The user is told this first, if the probe may take long.
  /// It lays out more in the folder, just before the command runs.
  std::function<void(const Path& folder)> prepare = {};
  /// It is called once the command has succeeded, and may change what that wrote. It returns the
  /// files that the command read. A cached result lasts only while they stay as they are.
  std::function<std::vector<Path>(const ProbeResult&)> finish = {};
  /// A command that fails is run again the next time, unless this says that it would fail again.
  std::function<bool(const ProbeResult&)> is_lasting_refusal = {};
};

struct ProbeResult {
  Command command;
  Captured run;
  Path folder;  ///< It lasts as long as the runner does.

  /// Returns a file that the command wrote in its folder, or nothing if the command failed.
  [[nodiscard]] std::optional<std::string> file(const std::string& name) const {
    if (!run.exit.ok() || !is_file(folder / name)) return std::nullopt;
    return read_file(folder / name);
  }
};

/// Returns a short text that stands for the bytes in a fingerprint.
inline std::string digest(std::string_view bytes) {
  return std::to_string(bytes.size()) + " " + checksum(bytes) + " " +
         std::to_string(std::hash<std::string_view>{}(bytes));
}

class ProbeRunner {
 public:
  ProbeRunner() = default;
  ProbeRunner(const ProbeRunner&) = delete;
  ProbeRunner& operator=(const ProbeRunner&) = delete;
  virtual ~ProbeRunner() = default;

  /// Runs the probes, several at once, and returns their results in the same order. A command that
  /// fails or runs out of time is a result like any other.
  virtual std::vector<ProbeResult> run_all(const std::vector<Probe>& probes) = 0;
  /// Makes an empty folder that lasts as long as the runner, for files that several probes share.
  virtual Path new_folder() = 0;

  /// Has the user told this before the next probe starts, if one ever does.
  virtual void announce_first(const std::string& /*notice*/) {}

  ProbeResult run(const Probe& probe) { return run_all({probe}).front(); }
};

}  // namespace cuda_budget
