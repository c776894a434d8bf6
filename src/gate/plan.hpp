// A plan is what CMake tells the gate about one target in one configuration.
// The CMake package writes it as lines of `<key> <value>`, with `end` last.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "budget/rule.hpp"
#include "gate/paths.hpp"
#include "measure/measure.hpp"
#include "project/target.hpp"
#include "support/error.hpp"

namespace cuda_budget {

/// The values of CUDA_BUDGET_MODE.
enum class Mode : std::uint8_t { error, warn, off };

/// One cuda_budget() call, with its generator expressions evaluated.
struct PlannedCall {
  std::optional<Path> file;  ///< CUDA_BUDGET_DEFAULTS comes from no file.
  Path folder;
  Words written;  ///< The arguments before evaluation, by which the call's line is found.
  Words arguments;
};

struct Plan {
  TargetPaths paths;
  std::string name;    ///< The name that was given to cuda_budget().
  std::string target;  ///< The target that does the link, which is usually the same one.
  TargetType type = TargetType::executable;
  std::string config;  ///< This is empty unless the generator has several configurations.
  Mode mode = Mode::error;
  bool hooks = true;  ///< Without them, no command or log of the build is known.
  bool probe = true;
  std::optional<std::chrono::seconds> probe_time;
  bool in_all = true;  ///< The default build is certain to make the target.
  Coverage coverage = Coverage::required;
  /// The default build may make the target after all, and its last step checks it if so.
  bool checked_if_built = false;
  Roots roots;
  std::string nvcc;
  std::optional<Path> file;
  std::vector<PlannedCall> calls;
  Words libraries;                                    ///< The target, and all that may feed it.
  std::vector<std::pair<Path, std::string>> objects;  ///< Each is given with its target.

  /// Returns the target as the measuring stage wants it.
  [[nodiscard]] BuildTarget as_target() const;
};

/// Reads a file that CMake wrote. On Windows its lines end with CR LF, and here with LF.
std::string read_cmake_output(const Path& path);

/// `text` is that of the file at `path`. It throws on a key or value that it does not know.
Plan parse_plan(std::string_view text, const Path& path);
Plan read_plan(const Path& path);
/// Returns the plan files of every configuration, for one target or for all.
std::vector<Path> plan_files(const StatePaths& state, const std::string& name = {});
std::vector<Plan> read_plans(const StatePaths& state, const std::string& name = {});

/// Returns every shared library of the project, as CMake listed them beside the plan.
std::vector<Build::SharedLibrary> shared_libraries_of(const Plan& plan);

/// A call whose arguments turned out to be wrong once its generator expressions had values.
class RuleError : public Error {
 public:
  RuleError(Location place, const std::string& message) : Error(message), at(std::move(place)) {}
  Location at;
};
/// Returns the file and line of a call.
Location place_of(const PlannedCall& call, const Roots& roots);
/// Returns the rule of each call, with the call's line. It throws a RuleError for a bad one.
std::vector<Rule> rules_of(const Plan& plan);

}  // namespace cuda_budget
