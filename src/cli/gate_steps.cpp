#include "cli/gate_steps.hpp"

#include "budget/written_rule.hpp"
#include "cli/commands.hpp"
#include "gate/after_configure.hpp"
#include "gate/check.hpp"
#include "gate/receipt.hpp"
#include "os/console.hpp"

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
    passed = after_configure(StatePaths(path));
  } else if (step == "check-linked") {
    passed = check_at_last_command(read_plan(path));
  } else if (step == "check" || step == "check-and-stamp") {
    const Plan plan = read_plan(path);
    passed = check_by_rule(plan);
    if (passed && step != "check") write_stamp(plan);
  } else if (step == "accept") {
    passed = accept_baselines(read_plan(path));
  } else if (step == "finish") {
    passed = finish_build(path);
  } else {
    fail("there is no gate step \"{}\"", step);
  }
  return passed ? exit_ok : exit_violation;
}

}  // namespace cuda_budget
