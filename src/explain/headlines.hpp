// The words at the head of a finding: what is over, by how much, and since when.
#pragma once

#include <optional>
#include <string>

#include "model/report.hpp"
#include "probe/causes.hpp"
#include "probe/inquiry.hpp"

namespace cuda_budget {

/// Whether a rule or a baseline has set the limit, and not the toolchain alone.
bool has_budget(const Violation& violation);

std::string headline_of(const Case& lead);
/// Returns the lines under the headline: the figures, and what they mean for a launch.
std::string summary_of(const Report& report, const Case& lead, const Inquiry& inquiry);
void word_unmeasured(const Cause& cause, Finding& finding);

/// Tells how the kernel has changed since the baseline or the last passing build.
std::optional<std::string> kernel_history(const Report& report, const Case& lead);
/// There is none if the build before is the last passing one, which the history tells of.
std::optional<std::string> since_previous_build(const Report& report, const Violation& violation);

/// What the other cases add: figures that differ by architecture, and further kernels.
Words other_cases(const Cause& cause);

}  // namespace cuda_budget
