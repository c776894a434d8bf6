// The parts of a finding that come from a baseline, or from the last passing build.
#pragma once

#include <optional>
#include <string>

#include "model/report.hpp"
#include "probe/causes.hpp"

namespace cuda_budget {

/// Words a cause that only a baseline with `NO_NEW` objects to.
void word_newcomer(const Cause& cause, Finding& finding);

/// Returns the headline for a kernel whose occupancy or largest block is less than in the baseline.
std::string drop_headline(const Violation& violation, const std::string& kernel);

/// Returns a note at the symbol that has added most to a bank, if the report's history shows one.
std::optional<Note> bank_change_note(const Report& report, const Module& module, Resource resource);

/// Puts the advice on symbols that have grown before the rest.
void put_changes_first(std::vector<Advice>& advice, const ModuleChange* changes, Resource resource);

}  // namespace cuda_budget
