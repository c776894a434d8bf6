// Looks into the violations of kernels: breaks down their figures, finds their causes and tries
// fixes.
#pragma once

#include <chrono>
#include <vector>

#include "budget/rule.hpp"
#include "edits/candidate.hpp"
#include "probe/causes.hpp"
#include "probe/evidence.hpp"
#include "probe/fixes/reach.hpp"
#include "probe/kernel_breakdown.hpp"

namespace cuda_budget {

/// Its results go into the evidence that it is given, whose declarations it also draws on.
class KernelInquirer {
 public:
  KernelInquirer(const BudgetedTarget& target, const Search& search, ProbeRunner& probes,
                 Evidence& evidence)
      : finder_(*target.measured, probes),
        files_(*target.measured),
        reach_(target, finder_.experiments(), search, probes),
        probes_(&probes),
        criteria_(target.criteria),
        is_wide_(search.is_wide),
        evidence_(&evidence) {}

  /// Finds the rows of one violation, and what else the kernel's code shows of its cause.
  void break_down(const Case& subject);
  /// Tries fixes on one kernel of a cause, which must have been broken down.
  void try_fixes(const Cause& cause, const Case& lead);
  void try_bank_fix(const Cause& cause);
  /// Finds the changes behind a violation, and what its rows were before them.
  void find_culprits(const Case& subject, bool is_alone, const Search& search);
  /// Whether breaking down this kernel needs no further file to be compiled.
  [[nodiscard]] bool is_at_hand(const Case& subject) const;

  /// Gives a kernel that has been broken down its figures for each source line.
  void annotate_source(const Case& subject);
  SourceProfile profile_of(const Module& module, const Kernel& kernel, CalleeFiles callees);

 private:
  Inquiry& inquiry_of(const Case& subject) {
    return evidence_->inquiries[inquiry_key(*subject.violation)];
  }
  void break_down(const Case& subject, const Kernel& kernel, Inquiry& inquiry);
  void read_code(KernelBreakdown& breakdown, const Kernel& kernel, Inquiry& inquiry);
  EditScope scope_of(const Case& subject, std::vector<UnitKey>& units);
  [[nodiscard]] bool has_time(std::size_t archs) const;
  void look_for_lambda(const Case& subject, Inquiry& inquiry);
  void add_earlier_amounts(const Case& subject, const Blame& blame);

  LineFinder finder_;
  SourceFiles files_;
  Reach reach_;
  ProbeRunner* probes_;
  const Criteria* criteria_;
  bool is_wide_;
  Evidence* evidence_;
  std::optional<Blamer> blamer_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

}  // namespace cuda_budget
