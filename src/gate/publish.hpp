// Stores and prints the outcome of a target's check. A verdict stands even if it cannot be stored.
#pragma once

#include <functional>

#include "gate/past_builds.hpp"
#include "gate/plan.hpp"
#include "gate/receipt.hpp"
#include "model/report.hpp"

namespace cuda_budget {

/// Stores the report, and brings the receipt and the summary into line with it.
void publish(const Plan& plan, const Report& report, const Basis& basis, Finality finality,
             const ThisBuild* build = nullptr);

/// Notes that a target which need not have device code has none. It then has no report.
void publish_nothing(const Plan& plan, const Basis& basis);
/// Prints the findings, or the one line of a pass.
void announce(const Plan& plan, const Report& report);
/// Replaces the report of a target that could not be measured or judged with one that says why.
/// That report stands until the files of `basis` change, or the target is checked again.
void publish_stop(const Plan& plan, const Note& why, const Basis& basis,
                  Severity severity = Severity::error);

Note note_of(const RuleError& error);
/// Prints the one line that says why a target could not be checked.
void print_stop(const std::string& target, const Roots& roots, const Note& why, Severity severity);

/// Returns what `step` returns. If it throws, the error is printed and published with `severity`,
/// and the result is whether that was only a warning.
bool stopping_on_errors(const Plan& plan, Severity severity, const std::function<bool()>& step);

}  // namespace cuda_budget
