// The stages after measuring, in order. Every verdict comes through here.
#pragma once

#include <string>
#include <vector>

#include "budget/judge.hpp"
#include "compiler/probe.hpp"
#include "os/console.hpp"
#include "probe/search.hpp"
#include "render/text.hpp"

namespace cuda_budget {

/// Spells out the names that are only outlines, if a rule has globs. assess() does this first.
void prepare_for_globs(Measured& measured, const std::vector<Rule>& rules, ProbeRunner& probes);

/// Judges the figures, looks into the violations, and words the findings.
Report assess(Measured measured, const Criteria& criteria, ProbeRunner& probes,
              const Search& search = {});

/// Returns the style in which locations that exist on this machine are shown by their full path.
TextStyle style_for(const Roots& roots, bool colour);
/// Returns the number of columns that tables on this stream should fit.
std::size_t width_for(Stream stream);
/// Prints a report's findings to standard error, below the toolchain's own output.
void print_findings(const Report& report);

}  // namespace cuda_budget
