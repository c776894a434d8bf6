// The second stage: from figures and rules to violations and a verdict. It reads no file.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "budget/limits.hpp"
#include "budget/rule.hpp"
#include "measure/measured.hpp"

namespace cuda_budget {

struct Baselines {
  std::map<Path, Snapshot> read;           ///< A baseline that is in neither list is not applied.
  std::map<Path, std::string> unreadable;  ///< Each fails its rules with this message.
  std::string how_to_accept = "run this again with --accept";
};

struct Criteria {
  std::vector<Rule> rules;
  Baselines baselines;
  /// With no baseline, the figures are compared with these, to say what has changed.
  std::optional<Snapshot> last_pass;
  /// The build before this one. It is not set if that is the last passing build.
  std::optional<Snapshot> previous;
  bool previous_passed = false;
  bool warn_only = false;  ///< Budgets and baselines only warn. The toolchain's errors stay errors.
};

struct Judgement {
  Verdict verdict = Verdict::pass;
  std::optional<Location> declared_at;  ///< The first of the user's own cuda_budget() calls.
  std::vector<Violation> violations;
  std::vector<Note> errors;
  std::vector<Note> warnings;
  std::vector<Readings> readings;  ///< There is one for each measured module, in order.
  std::vector<Gauge> gauges;       ///< These are of the limits on the target as a whole.
  std::optional<Diff> history;
  std::vector<Arch> runs_from_ptx;
  std::optional<Diff> latest;  ///< What has changed since the build before.
  std::string how_to_accept;
};

Judgement judge(const Measured& measured, const Criteria& criteria);

}  // namespace cuda_budget
