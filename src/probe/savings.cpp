#include "probe/savings.hpp"

#include <algorithm>

#include "probe/debug_trial.hpp"
#include "size/savings.hpp"

namespace cuda_budget {

std::vector<Saving> investigate_size(const Measured& measured, const Judgement& judgement,
                                     ProbeRunner& probes) {
  if (!measured.size || !measured.ledger || measured.ledger->detail != SizeDetail::full) return {};
  bool warns = false;
  bool fails = measured.size->of_failed_link;
  for (const Violation& violation : judgement.violations) {
    if (violation.resource != Resource::fatbin || violation.breach == Breach::not_measured)
      continue;
    (violation.severity == Severity::error ? fails : warns) = true;
  }
  const SizeLedger& ledger = *measured.ledger;
  if (fails)
    return find_savings(ledger, TrialAllowance::thorough(), try_without_debug(ledger, probes));
  return warns ? find_savings(ledger, TrialAllowance::quick()) : std::vector<Saving>{};
}

}  // namespace cuda_budget
