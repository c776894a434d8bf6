// The name of every file that the gate keeps in a build folder.
//
//   cuda-budget/[<config>/]<target>.json      the report
//   cuda-budget/index.html                    the summary of all reports
//   CMakeFiles/cuda-budget/                   the state folder, which holds the rest:
//     configured.txt                          the rules that CMake last configured
//     seal                                    shows that this user configured or built the folder
//     index.lock                              lets parallel jobs take turns at the summary
//     <config>/<target>.*                     its plan, receipt, stamp and earlier builds
//     <config>/shared-libraries.txt           every shared library that the project builds
//     <config>/build.begun                    is as old as the latest build that judged a target
//     <config>/summary.done                   is there while the summary shows every report
//     links/<target>/*.json                   the command and log of each of its links
//     links/<target>/explained.*              which failure of nvlink was last explained
//     probes/                                 the cache of probes
//
// The CMake package must also know the state folder, and the files that it writes or that its build
// rules name: configured.txt, the plan, the stamp and its depfile, shared-libraries.txt and
// summary.done.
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
  [[nodiscard]] Path configured() const { return state_ / "configured.txt"; }
  [[nodiscard]] Path seal() const { return state_ / "seal"; }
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
  [[nodiscard]] Path summary_stamp() const {
    return StatePaths::summary_stamp(plan_.parent_path());
  }
  [[nodiscard]] Path receipt() const { return beside_plan(".receipt"); }
  [[nodiscard]] Path stamp() const { return beside_plan(".stamp"); }
  [[nodiscard]] Path stamp_dependencies() const { return beside_plan(".d"); }
  [[nodiscard]] Path last_snapshot() const { return beside_plan(".snapshot.json"); }
  [[nodiscard]] Path latest_snapshot() const { return beside_plan(".latest.json"); }
  [[nodiscard]] Path latest_inputs() const { return beside_plan(".latest-inputs"); }
  [[nodiscard]] Path previous_snapshot() const { return beside_plan(".previous.json"); }
  [[nodiscard]] Path start_of_build() const { return plan_.parent_path() / "build.begun"; }
  [[nodiscard]] Path last_report() const { return beside_plan(".last-pass.json"); }
  [[nodiscard]] Path report() const {
    const Path config = plan_.parent_path().filename();
    return state().index().parent_path() / (config == single_config ? "" : config) /
           beside_plan(".json").filename();
  }
  [[nodiscard]] std::vector<Path> all() const {
    return {plan(),        stamp(),  stamp_dependencies(), receipt(),       last_snapshot(),
            last_report(), report(), latest_snapshot(),    latest_inputs(), previous_snapshot()};
  }

 private:
  [[nodiscard]] Path beside_plan(const char* extension) const {
    return Path(plan_).replace_extension(extension);
  }

  Path plan_;
};

}  // namespace cuda_budget
