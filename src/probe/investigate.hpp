// The third stage: runs the probes that the violations call for.
#pragma once

#include <functional>
#include <string>

#include "budget/judge.hpp"
#include "compiler/probe.hpp"
#include "probe/evidence.hpp"
#include "probe/search.hpp"

namespace cuda_budget {

/// Looks into the worst causes of a failure, and for savings if the size is one. A build that
/// passes, even with warnings, runs no probe. Fixes are held against `criteria`.
Evidence investigate(const Measured& measured, const Judgement& judgement, const Criteria& criteria,
                     ProbeRunner& probes, const Search& search = {});

using NameFilter = std::function<bool(const std::string& name, const std::string& mangled)>;

/// Looks into every symbol and kernel that `is_wanted`, whether or not anything is wrong with it.
Evidence investigate_named(const Measured& measured, const NameFilter& is_wanted,
                           ProbeRunner& probes);

/// Adds the source lines of every kernel that was measured.
void profile_kernels(const Measured& measured, ProbeRunner& probes, Evidence& evidence);

}  // namespace cuda_budget
