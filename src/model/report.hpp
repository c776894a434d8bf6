// A target's report: the measurements, the verdict on them, and its explanation.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/device_size.hpp"
#include "model/module.hpp"
#include "model/snapshot.hpp"
#include "model/violation.hpp"

namespace cuda_budget {

enum class Verdict : std::uint8_t { pass, warn, fail };

struct Table {
  enum class Kind : std::uint8_t { text, number, location, name };
  struct Column {
    std::string title;
    Kind kind = Kind::text;
  };
  std::vector<Column> columns;
  std::vector<Words> rows;
};

/// One cause, however many violations it leads to, worded for people.
struct Finding {
  Severity severity = Severity::error;
  std::optional<Location> at;  ///< It is the kernel or symbol if that has a line, or else the rule.
  std::optional<Quote> quote;
  std::optional<Location> rule;
  std::optional<Resource> resource;
  Words archs;
  std::optional<ModuleKey> module;
  std::optional<std::string> mangled;
  std::string headline;
  std::string summary;
  Table table;
  std::vector<Note> notes;
  /// It has only the toolchain's own words, which a build has just printed. This is not stored.
  bool quotes_toolchain = false;
};

/// How one target of a build folder stands.
struct TargetVerdict {
  std::string target;
  Verdict verdict = Verdict::pass;
  std::string summary;
};

struct Report {
  std::string target;
  std::optional<std::string> config;
  std::optional<Location> declared_at;  ///< its first cuda_budget() call
  Toolkit toolkit;
  Verdict verdict = Verdict::pass;
  bool complete = true;  ///< false if the build stopped before everything was measured
  std::vector<TargetVerdict> targets;  ///< Only the report on a whole build folder has these.
  std::vector<Violation> violations;
  std::vector<Gap> gaps;
  std::vector<Note> errors;  ///< These fail the target and are about no figure: a missing baseline.
  std::vector<Note> warnings;
  std::vector<Finding> findings;
  std::optional<Diff> history;
  std::optional<Diff> latest;  ///< What has changed since the build before. This is not stored.
  std::vector<Module> modules;
  std::string how_to_accept;  ///< The step that rewrites its baselines. This is not stored.
  std::optional<DeviceSize> size;
  std::optional<LaunchCount> launches;  ///< It is not set if the host code could not be read.
  std::vector<Arch> runs_from_ptx;  ///< The GPUs of `RUNS_ON` for which some kernel has only PTX.
  std::vector<Gauge> gauges;        ///< These are of the limits on the target as a whole.
  Roots roots;  ///< What its locations are relative to. A saved report does not know.
};

}  // namespace cuda_budget
