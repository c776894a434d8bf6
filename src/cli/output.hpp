// Results, in the format and the place that were asked for.
#pragma once

#include <string>

#include "cli/request.hpp"

namespace cuda_budget {

/// Throws if an output would take the place of an input, a source, a binary or a baseline.
void refuse_harmful_outputs(const Request& request);

/// The findings, then `sections`. `if_silent` is the text where there is neither. It also writes
/// the files of `--markdown` and `--sarif`.
void write_report(const Request& request, const Report& report, const Sections& sections,
                  const std::string& if_silent);
/// As above, but text and Markdown leave out the report's findings. Text ends with `closing`.
void write_sections(const Request& request, const Report& report, const Sections& sections,
                    const std::vector<Finding>& closing = {});
/// Writes the files of `--markdown` and `--sarif` for a run that ended in an error, so that those
/// of an earlier run cannot pass for its result.
void write_failure(const Request& request, const std::string& error);
void write_text(const Request& request, std::string_view text);
void write_diff(const Request& request, const Diff& diff);

}  // namespace cuda_budget
