#include "explain/explain.hpp"

#include <set>

#include "compare/diff.hpp"
#include "explain/advice.hpp"
#include "explain/baseline_findings.hpp"
#include "explain/findings.hpp"
#include "explain/quotes.hpp"
#include "figures/occupancy.hpp"
#include "figures/symbol_groups.hpp"
#include "support/parallel.hpp"

namespace cuda_budget {
namespace {

void add_lines(Symbol& symbol, const Evidence& evidence) {
  const auto found = evidence.symbols.find(key_of(symbol));
  if (found == evidence.symbols.end()) return;
  symbol.declared_at = found->second.declared_at;
  symbol.origin.toolkit |= found->second.in_toolkit;
  symbol.included_at = found->second.included_at;
  symbol.included_header = found->second.included_header;
}

Module with_evidence(Module module, const Evidence& evidence) {
  for (const Resource resource : bank_resources()) {
    for (Symbol& symbol : bank_of(module, resource).symbols) {
      if (!evidence.symbols.empty()) add_lines(symbol, evidence);
      symbol.unused_by_host =
          !evidence.unused_by_host.empty() && evidence.unused_by_host.contains(key_of(symbol));
    }
  }
  if (evidence.kernels.empty() && evidence.profiles.empty()) return module;
  for (Kernel& kernel : module.kernels) {
    kernel = with_lines(std::move(kernel), evidence);
    const auto profile = evidence.profiles.find({module.id, key_of(kernel)});
    if (profile != evidence.profiles.end()) kernel.profile = profile->second;
  }
  return module;
}

void add_inquiry(Violation& violation, const Evidence& evidence) {
  const auto found = evidence.inquiries.find(inquiry_key(violation));
  if (found == evidence.inquiries.end()) return;
  violation.where = found->second.where;
  violation.fixes = found->second.fixes;
  violation.obstacle = found->second.obstacle;
  if (const auto& blame = found->second.blame) violation.culprits = blame->culprits;
}

Module with_readings(Module module, Readings readings) {
  module.gauges = std::move(readings.gauges);
  std::set<Size> block_sizes;
  for (std::size_t i = 0; i < module.kernels.size(); ++i) {
    const auto& occupancy = module.kernels[i].occupancy = readings.occupancies.at(i);
    if (occupancy) block_sizes.insert(occupancy->threads);
  }
  module.occupancy_curves.clear();
  if (const ArchLimits* limits = limits_of(module.arch)) {
    for (const Size threads : block_sizes)
      module.occupancy_curves.push_back(occupancy_curve(*limits, threads));
  }
  return module;
}

}  // namespace

Report explain(Measured measured, Judgement judgement, const Evidence& evidence) {
  Report report;
  report.target = measured.target;
  report.config = measured.config;
  report.roots = measured.roots;
  report.toolkit = measured.toolkit;
  report.complete = measured.complete;
  report.gaps = std::move(measured.gaps);
  report.declared_at = judgement.declared_at;
  report.verdict = judgement.verdict;
  report.violations = std::move(judgement.violations);
  report.errors = std::move(judgement.errors);
  report.how_to_accept = std::move(judgement.how_to_accept);
  report.warnings = std::move(judgement.warnings);
  report.history = std::move(judgement.history);
  report.latest = std::move(judgement.latest);
  report.launches = measured.launches;
  report.runs_from_ptx = std::move(judgement.runs_from_ptx);
  for (Violation& violation : report.violations) add_inquiry(violation, evidence);
  find_other_readers(measured.modules);
  report.gauges = std::move(judgement.gauges);
  report.size = std::move(measured.size);
  if (report.size && !measured.saved) report.size->savings = evidence.savings;
  report.modules.resize(measured.modules.size());
  for_each_index(measured.modules.size(), [&](std::size_t i) {
    Module module = with_readings(with_evidence(std::move(measured.modules[i]), evidence),
                                  std::move(judgement.readings.at(i)));
    for (const Resource resource : bank_resources()) {
      if (!measured.saved)
        bank_of(module, resource).advice =
            advise(module, resource, measured.provenance.unused_members);
      if (auto& advice = bank_of(module, resource).advice; advice.size() > 1)
        put_changes_first(advice, change_of(report.history, module), resource);
    }
    report.modules[i] = std::move(module);
  });
  report.findings = findings_of(report, evidence);
  if (evidence.line_at) add_quotes(report.findings, evidence.line_at);
  return report;
}

}  // namespace cuda_budget
