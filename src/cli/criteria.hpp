// The rules of one run, from its flags and from a file of rules.
#pragma once

#include "budget/judge.hpp"
#include "cli/request.hpp"

namespace cuda_budget {

struct GivenRules {
  Criteria criteria;
  /// The command line names them. They then take the place of a build's own budgets.
  bool are_explicit = false;
};

/// Each call holds keywords and values, as for cuda_budget(). With no limit among the flags and no
/// `--rules`, a file of rules is looked for.
GivenRules rules_for(const Request& request, const std::vector<Words>& calls);

/// With no limit among the flags, `--kernels` and `--archs` choose what is judged.
Measured narrowed_for_rules(Measured measured, const Request& request,
                            const std::vector<Words>& calls);

/// Judges the figures, after accepting them if that is asked for.
Report judged(Measured measured, Criteria& criteria, const Request& request, ProbeRunner& probes);

/// Writes the result of a check, and returns its exit status.
int show_check(const Request& request, const Report& report, const Criteria& criteria);

/// A check of nothing must not pass for a good one.
Report failed_if_empty(Report report, const Request& request);

}  // namespace cuda_budget
