#include "cli/gate_steps.hpp"

#include "budget/written_rule.hpp"
#include "cli/commands.hpp"
#include "os/console.hpp"
#include "state/marks.hpp"
#include "steps/accept.hpp"
#include "steps/after_configure.hpp"
#include "steps/check.hpp"

namespace cuda_budget {
namespace {

bool answer_about_rule(const std::string& arguments) {
  try {
    print_result(check_written_rule(arguments).value_or(""));
    return true;
  } catch (const Error& error) {
    print_result(error.what());
    return false;
  }
}

}  // namespace

int run_gate_step(const Words& arguments) {
  if (arguments.size() != 2) fail("the command gate is for the CMake package");
  const std::string& step = arguments[0];
  const Path path = arguments[1];
  bool passed = true;
  if (step == "rule") {
    passed = answer_about_rule(arguments[1]);
  } else if (step == "configured") {
    after_configure(StatePaths(path));
  } else if (step == "check" || step == "check-always") {
    const Plan plan = read_plan(path);
    // Make runs its step in every build, and a new stamp would have the summary written each time.
    const bool is_current =
        step == "check-always" && is_file(plan.paths.stamp()) &&
        (plan.mode == Mode::off ? !is_file(plan.paths.report()) : is_checked(plan));
    passed = is_current || check_built_target(plan);
    if (passed && !is_current) write_stamp(plan);
  } else if (step == "check-if-built") {
    passed = check_if_built(read_plan(path));
  } else if (step == "accept") {
    passed = accept_baselines(read_plan(path));
  } else if (step == "summary") {
    write_summary(path);
  } else if (step == "refresh") {
    passed = check_stale_targets(path);
    write_summary(path);
  } else {
    fail("there is no gate step \"{}\"", step);
  }
  return passed ? exit_ok : exit_violation;
}

}  // namespace cuda_budget
