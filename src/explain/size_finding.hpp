// Words what is wrong with the size of a target's device code.
#pragma once

#include <optional>
#include <string>

#include "model/report.hpp"

namespace cuda_budget {

/// Words a violation of `FATBIN`, with a table and notes if it is to be `detailed`. Where there is
/// an earlier build to compare with, each of them leads with what grew.
void word_size_violation(const Report& report, const Violation& violation, bool detailed,
                         Finding& finding);

/// Returns the finding for a host link that failed because an address was out of reach, if the
/// report is of one.
std::optional<Finding> out_of_reach_finding(const Report& report);

/// Gives "12,000", or "~12,000" for an estimate.
std::string stored_text(const Bytes& bytes);
/// Gives "saves 12,000 bytes (40%), by compressing" and the like.
std::string saving_text(const Saving& saving, Size total);

}  // namespace cuda_budget
