// A receipt lists the files that a target's stored report rests on, each with its state. The report
// is current for as long as none of them has changed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gate/plan.hpp"

namespace cuda_budget {

/// What a report rests on, besides the plan.
struct Basis {
  std::vector<Path> inputs = {};  ///< The files from which its figures come.
  /// These give figures too, but a build need not link again when one changes.
  std::vector<Path> shared_libraries = {};
  /// The state in which the launcher saw the output. The user's own steps may change that file
  /// afterwards, so it is among the inputs only if no launcher saw it made.
  std::optional<std::string> output_state = std::nullopt;
  std::vector<Path> baselines = {};
};

/// How much of a stored report is current. Each value implies those before it.
enum class Current : std::uint8_t { nothing, inputs, figures, verdict };

/// Whether a later step of the same build will still judge the target's baselines.
enum class Finality : std::uint8_t { provisional, final };

struct Receipt {
  Basis basis;
  Verdict verdict = Verdict::pass;
  Finality finality = Finality::provisional;
  Current current = Current::nothing;  ///< This is not stored, but found on reading.
};

/// Returns a word that changes whenever the file is written, made or removed.
std::string state_of(const Path& file);

/// Of a receipt that is missing, damaged or another version's, nothing is current.
Receipt read_receipt(const Plan& plan);
/// Call this once the report is stored.
void write_receipt(const Plan& plan, const Receipt& receipt);

/// Whether the stored report lets the build go on, and is the final word on the target as it is
/// now.
bool is_checked(const Plan& plan);

/// Tells Ninja that the target is checked, and which files of the receipt would change that.
void write_stamp(const Plan& plan);

}  // namespace cuda_budget
