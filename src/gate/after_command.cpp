#include "gate/after_command.hpp"

#include <algorithm>

#include "diagnose/messages.hpp"
#include "explain/explain.hpp"
#include "gate/check.hpp"
#include "gate/made_files.hpp"
#include "gate/nvlink_runs.hpp"
#include "gate/planned_build.hpp"
#include "gate/publish.hpp"
#include "gate/store.hpp"
#include "os/console.hpp"
#include "pipeline/pipeline.hpp"
#include "project/records.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// Returns the plans of the targets that this command feeds, its own target's first.
std::vector<Plan> affected_plans(const StatePaths& state, const std::string& target,
                                 const Invocation& command) {
  std::vector<Plan> plans = read_plans(state);
  std::erase_if(plans, [&](const Plan& plan) {
    // Where every target is covered, most that a library feeds have no report to outdate.
    const bool is_bystander = plan.coverage != Coverage::required && plan.target != target &&
                              !is_file(plan.paths.report());
    return plan.mode == Mode::off || is_bystander || !is_among(target, plan.libraries) ||
           (!plan.config.empty() && !is_for_config(command, plan.config));
  });
  std::stable_partition(plans.begin(), plans.end(),
                        [&](const Plan& plan) { return plan.target == target; });
  return plans;
}

bool is_compile(const Invocation& command) {
  return command.phase == Phase::compile && !command.sources.empty();
}

void explain_alone(const Wiring& wiring, const Outcome& outcome) {
  const Invocation& command = outcome.command;
  const Path output = is_compile(command) ? command.objects().front() : command.linked_file();
  ScratchRunner probes(with_environment({}));
  const Build build({command.command.folder, {}}, wiring.compilers(),
                    unless_probes_are_off(Trust::all));
  Measured measured = measure(
      build,
      FailedCommand{output.filename(), build.parse(command.expanded), outcome.log, outcome.exit},
      probes);
  const Report report = assess(std::move(measured), {}, probes);
  print_findings(report);
  if (const auto journal = Journal::of_this_build()) journal->add_failure(output, report);
}

Measured measure_failure_of(const Plan& plan, const Outcome& outcome, ProbeRunner& probes) {
  FailedCommand failure{plan.name, outcome.command, outcome.log, outcome.exit};
  Build build = build_of(plan);
  // Most failed compiles are mistakes in the source, which need nothing of the rest of the build.
  if (!is_compile(outcome.command) || !sight(outcome.log.errors).empty())
    add_generated_commands(build);
  failure.command = whole_link_of(build, build.parse(outcome.command.expanded));
  try {
    return measure(build, failure, probes);
  } catch (const Error& error) {
    print_warning(formatted("cannot explain this failure: {}", error.what()));
    failure.log = {.errors = failure.log.errors};
    failure.exit = {1, 0};
    return measure(build, failure, probes);
  }
}

/// Judges the failure by one target's rules. Only the message that is shown is worth probes.
void report_failure(const Plan& plan, const Measured& failure, const Basis& basis, bool shown,
                    ProbeRunner& probes) {
  Measured measured = for_target(failure, plan.name);
  if (!plan.config.empty()) measured.config = plan.config;
  Criteria criteria = criteria_of(plan);
  const ThisBuild build(plan, measured, basis);
  build.recall(criteria);
  prepare_for_globs(measured, criteria.rules, probes);
  const Report report = shown ? assess(measured, criteria, probes, {.blame = Blamer::Effort::quick})
                              : explain(measured, judge(measured, criteria), {});
  // A build that gave no figures cannot be compared with the next one.
  publish(plan, report, basis, Finality::provisional, report.modules.empty() ? nullptr : &build);
  if (shown && !report.findings.empty()) announce(plan, report);
}

}  // namespace

void after_compile(const Wiring& wiring, const Outcome& outcome) {
  const Invocation& command = outcome.command;
  for (const Path& object :
       command.phase == Phase::compile ? command.objects() : std::vector{command.linked_file()}) {
    // The output may be /dev/null.
    if (!is_file(object)) continue;
    const Record record = record_of(object, command, outcome.log, wiring.roots());
    write_object_record(object, record);
    if (const auto journal = Journal::of_this_build()) journal->add(object, record);
  }
}

bool after_link(const Wiring& wiring, const Outcome& outcome) {
  const Invocation& command = outcome.command;
  if (command.is_cuda() && Journal::of_this_build()) after_compile(wiring, outcome);
  if (!wiring.state || !command.output) return true;
  Record link;
  link.object = *command.output;
  link.command = command.expanded;
  link.log = outcome.log;
  try {
    if (command.phase == Phase::device_link)
      link.hash = hash_of(MappedFile(*command.output).bytes());
    if (const std::string target = target_of(wiring, command); !target.empty())
      write_link_record(*wiring.state, target, link);
  } catch (const Error& error) {
    print_warning(error.what());
  }
  // Failing the device link would repeat it on every retry, so the host link does the checking.
  if (command.phase == Phase::device_link) return true;
  const std::vector<Plan> plans = wired_plans(wiring, command);
  const auto plan = std::ranges::find(plans, command.output, &Plan::file);
  return plan == plans.end() || check_at_last_command(*plan, &link);
}

std::vector<Plan> wired_plans(const Wiring& wiring, const Invocation& command) {
  if (!wiring.state || !wiring.plan || wiring.plan->empty()) return {};
  std::vector<Plan> plans = read_plans(*wiring.state, *wiring.plan);
  if (plans.empty())
    fail("the budget of {} is missing from {}; run CMake again", *wiring.plan,
         wiring.state->folder().string());
  // Configurations may share an output folder, so the output alone cannot tell them apart.
  std::stable_partition(plans.begin(), plans.end(),
                        [&](const Plan& plan) { return is_for_config(command, plan.config); });
  return plans;
}

void after_failure(const Wiring& wiring, const Outcome& outcome) {
  const Invocation& command = outcome.command;
  for (const Path& object : is_compile(command) ? command.objects() : std::vector<Path>{}) {
    if (!is_file(object)) discard_file(record_path(object));
  }
  if (!wiring.state) {
    explain_alone(wiring, outcome);
    return;
  }
  const std::string target = target_of(wiring, command);
  const std::vector<Plan> plans = affected_plans(*wiring.state, target, command);
  if (plans.empty()) return;
  const FailureTurn turn(*wiring.state, target, outcome);
  if (turn.is_explained()) return;
  ScratchRunner probes(probe_settings_of(plans.front()));
  const Measured failure = measure_failure_of(plans.front(), outcome, probes);
  // What is stored now stands until the failed command has made its file.
  const Basis basis{is_compile(command) ? command.objects() : std::vector{command.linked_file()}};
  bool explained = false;
  for (const Plan& plan : plans) {
    explained |= stopping_on_errors(plan, Severity::error, [&] {
      report_failure(plan, failure, basis, !explained, probes);
      return true;
    });
  }
  turn.set_explained();
}

}  // namespace cuda_budget
