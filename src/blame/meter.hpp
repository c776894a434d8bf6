// Measures the figure of one violation again, in other versions of the sources or with other flags.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "experiment/experiment.hpp"
#include "size/ledger.hpp"

namespace cuda_budget {

/// A violation, and how its figure is read.
struct Regression {
  const Measured* measured = nullptr;
  const Violation* violation = nullptr;
  const Module* module = nullptr;  ///< It is null for the size of the whole target.
  const Kernel* kernel = nullptr;
  /// It gives the figure of a version of the kernel. That of a launch depends on the rules.
  std::function<std::optional<double>(const Kernel&)> figure_of = {};
  bool is_alone = true;  ///< No other kernel of its file will be asked about.
};

struct Reading {
  enum class Kind : std::uint8_t {
    amount,
    past_all,  ///< It is unbounded, or so large that the linker gave up.
    no_kernel,
    does_not_build,
    not_run,
  };
  Kind kind = Kind::does_not_build;
  std::optional<double> amount = std::nullopt;
  std::optional<Kernel> kernel = std::nullopt;
};

class Meter {
 public:
  /// One file that can be compiled again.
  struct Source {
    UnitKey unit;
    const Compile* compile = nullptr;
    const StoredUnit* stored = nullptr;  ///< It is set for the size of the target.
    std::set<Path> read = {};            ///< The real paths of the files that it reads today.
  };
  using Choice = std::function<bool(const Source&)>;

  /// At first it takes only the files that make up the figure today.
  Meter(const Regression& regression, ExperimentRunner& experiments, ProbeRunner& probes);
  /// Takes every file of a device link. It returns false if it has them already.
  bool widen();

  [[nodiscard]] const std::vector<Source>& sources() const { return sources_; }
  [[nodiscard]] const Reading& today() const { return today_; }
  /// Compiles the chosen files with the variant. All others stay as they were built.
  Reading read(const Variant& variant, const Choice& is_chosen);
  /// Returns the files that the sources read in the variant.
  std::set<Path> files_read_in(const Variant& variant);

  /// Returns the figure turned so that more is worse, or nothing if there is none.
  [[nodiscard]] std::optional<double> badness(const Reading& reading) const;
  /// Returns the most badness that the rule allows.
  [[nodiscard]] double limit() const;

  /// Why an experiment was not run. No later one is.
  [[nodiscard]] std::optional<Obstacle> obstacle() const { return obstacle_; }
  [[nodiscard]] bool has_failed_to_link() const { return has_failed_to_link_; }
  [[nodiscard]] std::size_t readings() const { return readings_; }

 private:
  void add_sources(const std::vector<UnitKey>& units);
  void find_files_read();
  std::vector<std::set<Path>> files_of_each(const Variant& variant);
  Reading read_module(const Variant& variant, const std::vector<UnitKey>& units);
  Reading read_size(const Variant& variant, const Choice& is_chosen);
  [[nodiscard]] Reading reading_of(const Kernel* kernel, const Module& module) const;
  [[nodiscard]] Reading refusal_in(const std::string& log) const;

  Regression regression_;
  ExperimentRunner* experiments_;
  ProbeRunner* probes_;
  std::vector<Source> sources_;
  Reading today_;
  std::optional<Obstacle> obstacle_;
  bool has_failed_to_link_ = false;
  std::size_t readings_ = 0;
};

}  // namespace cuda_budget
