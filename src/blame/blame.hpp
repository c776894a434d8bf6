// Finds the commits, hunks and flags that made a figure worse, by compiling other versions with
// today's command.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "blame/meter.hpp"
#include "model/snapshot.hpp"
#include "model/violation.hpp"

namespace cuda_budget {

/// What is known of a time when the figure was good.
struct Past {
  const Snapshot* last_pass = nullptr;
  const Snapshot* baseline = nullptr;
  Path baseline_file = {};
  std::string since =
      {};  ///< A revision that the user has named. It takes the place of the others.
};

/// How the search of the sources ended.
enum class SearchEnd : std::uint8_t {
  done,
  unfinished,      ///< The time of a failing build ran out.
  no_growth,       ///< The sources of `Blame::since` are no better under today's command.
  shallow,         ///< The same, and the clone has no older commits.
  nothing_builds,  ///< No earlier version builds with today's command.
  no_history,      ///< Git does not track the sources.
  stopped,         ///< `Blame::obstacle` or `Blame::problem` says why.
};

struct Blame {
  std::vector<Culprit> culprits = {};
  SearchEnd end = SearchEnd::done;
  std::string since = {};  ///< The oldest commit that was looked at.
  std::optional<Obstacle> obstacle = std::nullopt;
  std::string problem = {};  ///< Git's error.
  /// These flags differ from the earlier build's in a way that no experiment can undo.
  Words untried_flags = {};
  /// The build before the growth, and the kernel that it gave.
  Variant earlier = {};
  std::optional<Kernel> earlier_kernel = std::nullopt;
};

class Blamer {
 public:
  /// A quick search has a few seconds or a few compiles in all, and fetches nothing.
  enum class Effort : std::uint8_t { quick, whole };

  Blamer(ExperimentRunner& experiments, ProbeRunner& probes, Effort effort)
      : experiments_(&experiments), probes_(&probes), effort_(effort) {}

  /// It throws only if `past.since` names no commit.
  Blame blame(const Regression& regression, const Past& past);

 private:
  ExperimentRunner* experiments_;
  ProbeRunner* probes_;
  Effort effort_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::size_t readings_ = 0;
};

}  // namespace cuda_budget
