// Why a kernel is past a limit, and what to do. A cause is named only if it was found in this
// kernel, and a change that was not compiled is not said to work.
#pragma once

#include <string>
#include <vector>

#include "model/report.hpp"
#include "probe/inquiry.hpp"

namespace cuda_budget {

/// One violation of a kernel, with all that was found out about it.
struct KernelCase {
  const Module& module;
  const Kernel& kernel;
  const Violation& violation;
  const Inquiry& inquiry;

  /// Returns a note at the kernel's own line, or else at its file.
  [[nodiscard]] Note at_kernel(std::string text) const;
  /// Returns the largest row that has a cause, or null.
  [[nodiscard]] const WhereRow* leading_row() const;
  /// Returns a note at the row's line, or else at the kernel's.
  [[nodiscard]] Note at_row(const WhereRow& row, std::string text) const;
};

/// The first note that has a place is at the line to look at first.
std::vector<Note> kernel_notes(const KernelCase& subject);

/// Whether the violation is a warning of ptxas that `-Werror` has made an error of.
bool is_promoted_warning(const Violation& violation);

/// Gives a name in quotes, cut short if it is long.
std::string quoted_name(const std::string& name);

/// Gives "k -> middle -> leaf", with the middle of a long chain left out.
std::string chain_text(const std::vector<Share>& chain);

}  // namespace cuda_budget
