// The name of every file that the gate keeps in a build folder.
//
//   cuda-budget/[<config>/]<target>.json      the report
//   cuda-budget/index.html                    the summary of all reports
//   CMakeFiles/cuda-budget/                   the state folder, which holds the rest:
//     configured.txt, plans.txt               what CMake last configured
//     index.*                                 what the summary lacks, and its lock
//     <target>.rules                          the target's rules at that time
//     <config>/<target>.*                     its plan, its stamp, and its last passing build
//     <config>/<group>.*                      the targets that share a stamp, and that stamp
//     <config>/shared-libraries.txt           every shared library that the project builds
//     links/<target>/*.json                   the command and log of each of its links
//     links/<target>/explained.*              which failure of nvlink was last explained
//     probes/                                 the cache of probes
//
// The CMake package must also know the state folder, and the files that its build rules name: the
// plan, the group, the stamp and its depfile, shared-libraries.txt, plans.txt, summary.done and
// baselines.marker.
#pragma once

#include <string>
#include <vector>

#include "os/files.hpp"

namespace cuda_budget {

class StatePaths {
 public:
  static StatePaths of_build(const Path& build) {
    return StatePaths(build / "CMakeFiles/cuda-budget");
  }
  explicit StatePaths(Path state) : state_(std::move(state)) {}

  [[nodiscard]] const Path& folder() const { return state_; }
  [[nodiscard]] Path build() const { return state_.parent_path().parent_path(); }
  [[nodiscard]] Path index() const { return build() / "cuda-budget/index.html"; }
  [[nodiscard]] Path index_lock() const { return state_ / "index.lock"; }
  [[nodiscard]] Path index_arrears() const { return state_ / "index.arrears"; }
  [[nodiscard]] Path index_room() const { return state_ / "index.room"; }
  [[nodiscard]] Path configured() const { return state_ / "configured.txt"; }
  [[nodiscard]] Path configured_before() const { return state_ / "configured-before.txt"; }
  [[nodiscard]] Path plan_list() const { return state_ / "plans.txt"; }
  [[nodiscard]] Path baselines_marker() const { return state_ / "baselines.marker"; }
  [[nodiscard]] Path probe_cache() const { return state_ / "probes"; }
  [[nodiscard]] Path links(const std::string& target) const { return state_ / "links" / target; }
  [[nodiscard]] Path explained_link(const std::string& target) const {
    return links(target) / "explained.txt";
  }
  [[nodiscard]] Path all_links() const { return state_ / "links"; }
  /// `plans` is the folder of one configuration.
  static Path summary_stamp(const Path& plans) { return plans / "summary.done"; }

 private:
  Path state_;
};

/// The files of the build rule that checks a target, or a group of targets.
class StampPaths {
 public:
  static constexpr const char* group_extension = ".group";
  static constexpr const char* dependencies_extension = ".d";

  /// `subject` is the plan, or the group's file.
  explicit StampPaths(Path subject) : subject_(std::move(subject)) {}

  [[nodiscard]] const Path& subject() const { return subject_; }
  [[nodiscard]] Path file() const { return Path(subject_).replace_extension(".stamp"); }
  [[nodiscard]] Path dependencies() const {
    return Path(subject_).replace_extension(dependencies_extension);
  }

 private:
  Path subject_;
};

/// The files of one target in one configuration, all of which follow from where its plan is.
class TargetPaths {
 public:
  static constexpr const char* plan_extension = ".plan";
  /// The folder of plans where the generator has only one configuration.
  static constexpr const char* single_config = "single-config";

  explicit TargetPaths(Path plan = {}) : plan_(std::move(plan)) {}

  [[nodiscard]] StatePaths state() const { return StatePaths(plan_.parent_path().parent_path()); }
  [[nodiscard]] const Path& plan() const { return plan_; }
  [[nodiscard]] Path shared_libraries() const {
    return plan_.parent_path() / "shared-libraries.txt";
  }
  [[nodiscard]] Path checked_mark() const { return beside_plan(".checked"); }
  [[nodiscard]] Path last_snapshot() const { return beside_plan(".snapshot.json"); }
  [[nodiscard]] Path last_report() const { return beside_plan(".last-pass.json"); }
  [[nodiscard]] Path report() const {
    const Path config = plan_.parent_path().filename();
    return state().index().parent_path() / (config == single_config ? "" : config) /
           beside_plan(".json").filename();
  }
  [[nodiscard]] std::vector<Path> all() const {
    const StampPaths stamp(plan_);
    return {plan(),        stamp.file(), stamp.dependencies(), checked_mark(), last_snapshot(),
            last_report(), report()};
  }

 private:
  [[nodiscard]] Path beside_plan(const char* extension) const {
    return Path(plan_).replace_extension(extension);
  }

  Path plan_;
};

}  // namespace cuda_budget
