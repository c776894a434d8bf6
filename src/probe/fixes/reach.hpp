// Builds all the code that a change reaches, on every architecture, and holds it against all
// budgets.
#pragma once

#include <deque>
#include <map>

#include "experiment/experiment.hpp"
#include "probe/search.hpp"

namespace cuda_budget {

struct Consequences {
  Words breaks;  ///< Each is a budget that would be broken, or missed by more.
  /// The modules of the first target that the change reaches, with their new figures.
  std::map<ModuleKey, Module> modules;
  bool is_built = true;  ///< This is false if some of that code does not compile or link.
};

class Reach {
 public:
  /// `own` is the target whose failure is being fixed, and `experiments` runs on its code.
  Reach(const BudgetedTarget& own, ExperimentRunner& experiments, const Search& search,
        ProbeRunner& probes);

  /// A flag reaches only `units`, and an edit reaches whatever reads its file. It returns nothing
  /// if not all of that could be tried. The budgets of `kernel` are named without its name.
  std::optional<Consequences> consequences_of(const Variant& variant,
                                              const std::vector<UnitKey>& units,
                                              const Kernel* kernel);

  /// Returns the real paths of the files that a unit of the first target reads, less the system's.
  const std::set<Path>& files_of(const UnitKey& unit, const Arch& arch) {
    return files_of(targets_.front(), unit, arch);
  }

 private:
  struct Target {
    BudgetedTarget budgeted;
    ExperimentRunner* experiments = nullptr;
    std::map<UnitKey, std::set<Path>> files = {};
  };
  const std::set<Path>& files_of(Target& target, const UnitKey& unit, const Arch& arch);
  std::vector<Experiment> experiments_on(Target& target, const Variant& variant,
                                         const std::vector<UnitKey>& units);
  bool reads_any(Target& target, const UnitKey& unit, const Arch& arch,
                 const std::vector<Edit>& edits);

  ProbeRunner* probes_;
  std::deque<ExperimentRunner> runners_;
  std::vector<Target> targets_;
};

}  // namespace cuda_budget
