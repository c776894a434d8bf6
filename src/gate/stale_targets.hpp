// Keeps a target's last pass from standing for sources that the build has not got to.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "gate/plan.hpp"
#include "model/report.hpp"
#include "project/trust.hpp"

namespace cuda_budget {

class StaleTargets {
 public:
  /// Asks the build tool about all that feeds the plans.
  StaleTargets(const Path& build, Trust trust, const std::vector<BuildTarget>& targets,
               const std::vector<Plan>& plans);

  /// Makes the report fail if the default build has work left for the target or for its libraries.
  /// It only warns for a target or configuration that the last build was not meant to make.
  void add_finding(Report& report, const Plan& plan) const;

 private:
  [[nodiscard]] std::optional<std::string> work_left(const Report& report, const Plan& plan) const;

  bool was_asked_;
  std::optional<std::string> of_all_;  ///< It holds for every target.
  std::map<std::pair<std::string, std::string>, std::string>
      reasons_;  ///< By a plan's configuration and name.
  std::string latest_config_;
};

}  // namespace cuda_budget
