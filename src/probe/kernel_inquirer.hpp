// Looks into the violations of kernels: breaks down their figures, finds their causes and tries
// fixes.
#pragma once

#include <vector>

#include "budget/rule.hpp"
#include "probe/causes.hpp"
#include "probe/evidence.hpp"
#include "probe/kernel_breakdown.hpp"

namespace cuda_budget {

/// Its results go into the evidence that it is given, whose declarations it also draws on.
class KernelInquirer {
 public:
  KernelInquirer(const Measured& measured, ProbeRunner& probes, Evidence& evidence)
      : finder_(measured, probes), files_(measured), evidence_(&evidence) {}

  /// Finds the rows of one violation, and what else the kernel's code shows of its cause.
  void break_down(const Case& subject);
  /// Tries fixes on the worst kernel of a cause, which must have been broken down.
  void try_fixes(const Cause& cause, const std::vector<Rule>& rules);
  /// Whether breaking down this kernel needs no further file to be compiled.
  [[nodiscard]] bool is_at_hand(const Case& subject) const;

  SourceProfile profile_of(const Module& module, const Kernel& kernel);

 private:
  Inquiry& inquiry_of(const Case& subject) {
    return evidence_->inquiries[inquiry_key(*subject.violation)];
  }
  void break_down(const Case& subject, const Kernel& kernel, Inquiry& inquiry);
  void read_code(KernelBreakdown& breakdown, const Kernel& kernel, Inquiry& inquiry);
  void look_for_lambda(const Case& subject, Inquiry& inquiry);
  std::vector<WhereRow> finished(const std::vector<WhereRow>& rows);

  LineFinder finder_;
  SourceFiles files_;
  Evidence* evidence_;
};

}  // namespace cuda_budget
