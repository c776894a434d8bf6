// An experiment builds part of a module again with something changed, and measures the result. It
// writes only to scratch folders. Whether the figures are any better is for the caller to judge.
//
// The first run on a subject is the unchanged build, which must give the machine code that was
// built. If it does not, the sources or tools are no longer the build's, and no variant is run.
// Every step is a probe, so it is cached, and the runner's time limit cancels it.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "experiment/built_code.hpp"
#include "experiment/variant.hpp"

namespace cuda_budget {

/// What is built again. It points into the measured modules.
struct Subject {
  const Module* module = nullptr;
  /// The files that are compiled again, of which there must be one or more. A device link takes its
  /// other inputs as they were built.
  std::vector<UnitKey> units;
  /// If it is set, the module's other kernels may be left out, which saves most of ptxas's time.
  const Kernel* kernel = nullptr;
  auto operator<=>(const Subject&) const = default;
};

struct Experiment {
  Subject subject;
  Variant variant;
};

struct ExperimentResult {
  Status status;
  /// The figures, if the variant was built. A kernel that the built module has too is given that
  /// kernel's origin and mangled name.
  Module module = {};

  /// Returns the figures that a kernel of the subject's module now has, or null if it is not there.
  [[nodiscard]] const Kernel* version_of(const Kernel& built) const;
};

class ExperimentRunner {
 public:
  ExperimentRunner(const Measured& measured, ProbeRunner& probes)
      : measured_(&measured), probes_(&probes) {}

  /// Runs the experiments side by side, and returns their results in the same order. All are
  /// compiled before any is linked, so a search that may run out of time should send small batches.
  std::vector<ExperimentResult> run_all(const std::vector<Experiment>& experiments);
  ExperimentResult run(const Experiment& experiment) {
    return std::move(run_all({experiment}).front());
  }

  /// Whether the unchanged build of the subject has the banks that were built. A link of cubins
  /// lacks what the host code tells nvlink, and may then keep more.
  bool gives_same_banks(const Subject& subject);

  /// Returns the longest time that a batch of builds has taken, which is about one compile for one
  /// GPU.
  [[nodiscard]] std::chrono::steady_clock::duration longest_batch() const { return longest_batch_; }

  /// Returns the CUDA compiler's command that compiled the unit, or null if it is not known or is
  /// barred.
  const Compile* compile_of(const UnitKey& unit);

 private:
  /// What the unchanged build of a subject showed.
  struct Control {
    std::optional<Obstacle> obstacle = Obstacle::tool_failed;  ///< It stands until the run ends.
    bool needs_all_kernels = false;
  };
  struct Build;

  void run_controls(std::vector<Subject> subjects);
  Build plan(const Experiment& experiment, bool needs_all_kernels);
  void build_all(std::vector<Build>& builds);
  void link_all(std::vector<Build>& builds);
  [[nodiscard]] std::optional<Obstacle> fault_of_control(const Build& build) const;

  const Measured* measured_;
  ProbeRunner* probes_;
  std::chrono::steady_clock::duration longest_batch_{};
  std::map<Subject, Control> controls_;
  std::map<Subject, bool> same_banks_;
  std::map<const Invocation*, Compile> links_as_compiles_;
  std::map<UnitKey, std::optional<Compile>> unwrapped_;
};

}  // namespace cuda_budget
