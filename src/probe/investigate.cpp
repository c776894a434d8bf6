#include "probe/investigate.hpp"

#include <algorithm>
#include <memory>
#include <set>
#include <span>

#include "compare/diff.hpp"
#include "probe/causes.hpp"
#include "probe/debug_trial.hpp"
#include "probe/declaration_finder.hpp"
#include "probe/host_code.hpp"
#include "probe/kernel_inquirer.hpp"
#include "probe/launch_checks.hpp"
#include "probe/launch_lines.hpp"
#include "probe/referee.hpp"
#include "size/savings.hpp"

namespace cuda_budget {
namespace {

/// Each row of a breakdown gets its first line before any row gets a second.
void ask_about_bank(DeclarationFinder& finder, const Module& module,
                    const std::vector<SymbolGroup>& groups) {
  constexpr std::size_t most_copies = 8;
  for (std::size_t copy = 0; copy < most_copies; ++copy) {
    for (const SymbolGroup& group : groups) {
      if (copy < group.copies.size()) finder.ask_about(*group.copies[copy], module.arch);
    }
  }
}

/// A build that only warns runs no probe, but a wide search was asked for.
bool is_worth_probes(const Case& subject, bool is_wide = false) {
  const Violation& violation = *subject.violation;
  if (violation.resource == Resource::launch_errors) return false;
  if (is_wide && subject.module != nullptr &&
      (violation.breach == Breach::over || violation.breach == Breach::unbounded))
    return true;
  return subject.module != nullptr && violation.severity == Severity::error &&
         violation.breach != Breach::not_measured && violation.breach != Breach::added;
}

Evidence find_declarations_of(std::span<const Cause> causes, const Measured& measured,
                              const Judgement& judgement, bool is_wide, ProbeRunner& probes) {
  DeclarationFinder finder(measured);
  std::set<std::pair<UnitKey, Arch>> files;
  for (std::size_t i = 0; i < std::min(causes.size(), causes_with_details); ++i) {
    const auto [violation, module, kernel] = causes[i].lead();
    const bool is_new_kernel = kernel != nullptr && violation->breach == Breach::added;
    if (!is_new_kernel && !is_worth_probes(causes[i].lead(), is_wide)) continue;
    if (i >= causes_in_full && !is_wide) {
      // SARIF shows every cause, and a file that is read anyway gives these lines for nothing.
      if (kernel != nullptr && files.contains({kernel->origin.unit(), module->arch}))
        finder.ask_about(*kernel, {}, module->arch);
    } else if (kernel != nullptr) {
      if (!kernel->declared_at) files.emplace(kernel->origin.unit(), module->arch);
      finder.ask_about(*kernel, shares_of(*kernel, resource_behind(*violation)), module->arch);
    } else if (info(violation->resource).bank != nullptr) {
      ask_about_bank(finder, *module,
                     shown_groups(*module, violation->resource,
                                  change_of(judgement.history, *module), rows_shown));
    }
  }
  return std::move(finder).find(probes);
}

/// This needs no tool, so warnings get it too.
void add_what_is_free(const std::vector<Cause>& causes, const Measured& measured,
                      const std::vector<Rule>& rules, Evidence& evidence) {
  for (std::size_t i = 0; i < std::min(causes.size(), causes_with_details); ++i) {
    const Kernel* lead = causes[i].lead().kernel;
    if (lead == nullptr) continue;
    for (const Case& subject : causes[i].cases) {
      if (subject.kernel != nullptr && subject.kernel->mangled == lead->mangled) {
        Referee(subject, rules)
            .find_least_change(evidence.inquiries[inquiry_key(*subject.violation)]);
      }
    }
    std::optional<Location>& declared_at = evidence.kernels[key_of(*lead)].declared_at;
    if (declared_at || i >= causes_in_full) continue;
    if (const auto place = line_without_probes(measured, *lead); place && place->line)
      declared_at = place;
  }
}

/// The most useful steps come first, since the time may run out.
void inquire_into_kernels(const std::vector<Cause>& causes, KernelInquirer& inquirer) {
  constexpr std::size_t most_further = 16;
  std::vector<const Case*> other_archs;
  std::vector<const Case*> other_kernels;
  for (std::size_t i = 0; i < causes.size(); ++i) {
    const Case& lead = causes[i].lead();
    if (lead.kernel == nullptr || !is_worth_probes(lead)) continue;
    for (const Case& subject : causes[i].cases) {
      if (i < causes_in_full && &subject == &lead) {
        inquirer.break_down(lead);
        inquirer.try_fixes(causes[i], lead);
      } else if (subject.kernel != nullptr) {
        const bool is_lead = i < causes_in_full && key_of(*subject.kernel) == key_of(*lead.kernel);
        (is_lead ? other_archs : other_kernels).push_back(&subject);
      }
    }
  }
  for (const Case* subject : other_archs) inquirer.break_down(*subject);
  std::erase_if(other_kernels, [&](const Case* subject) { return !inquirer.is_at_hand(*subject); });
  other_kernels.resize(std::min(other_kernels.size(), most_further));
  for (const Case* subject : other_kernels) inquirer.break_down(*subject);
}

/// Searches for each failure that no fix for an earlier one has mended at no price.
void search_widely(const std::vector<Cause>& causes, const std::vector<Rule>& rules,
                   KernelInquirer& inquirer, Evidence& evidence) {
  for (const Cause& cause : causes) {
    if (!is_worth_probes(cause.lead(), true)) continue;
    if (cause.lead().violation->resource == Resource::cmem) inquirer.try_bank_fix(cause);
    for (const Case& subject : cause.cases) {
      if (subject.kernel != nullptr)
        Referee(subject, rules)
            .find_least_change(evidence.inquiries[inquiry_key(*subject.violation)]);
    }
    for (const Case& subject : cause.cases) {
      if (subject.kernel == nullptr) continue;
      inquirer.break_down(subject);
      const Inquiry& inquiry = evidence.inquiries[inquiry_key(*subject.violation)];
      if (!inquiry.was_searched && (inquiry.fixes.empty() || inquiry.fixes.front().is_trade))
        inquirer.try_fixes(cause, subject);
    }
  }
}

bool has_history(const Case& subject, bool is_asked_for) {
  const Violation& violation = *subject.violation;
  const bool is_failure = violation.breach == Breach::over ||
                          violation.breach == Breach::unbounded ||
                          (violation.breach == Breach::added && subject.kernel != nullptr);
  const ResourceInfo& resource = info(violation.resource);
  const bool has_figure =
      (subject.kernel != nullptr && violation.resource != Resource::launch_errors) ||
      (subject.module != nullptr && resource.bank != nullptr) ||
      (resource.of_target && is_asked_for);
  return is_failure && has_figure && (violation.severity == Severity::error || is_asked_for);
}

/// A failing build looks into the first few causes. The command looks into every kernel of each, on
/// the architecture where the cause is worst.
void find_culprits(const std::vector<Cause>& causes, const Search& search,
                   KernelInquirer& inquirer) {
  const bool is_whole = search.blames_all();
  for (std::size_t i = 0; i < causes.size() && (is_whole || i < causes_in_full); ++i) {
    const Case& lead = causes[i].lead();
    std::vector<Case> cases = is_whole ? causes[i].cases : std::vector{lead};
    std::erase_if(cases, [&](const Case& each) {
      return each.violation->arch != lead.violation->arch || !has_history(each, is_whole);
    });
    for (const Case& subject : cases) {
      if (is_whole && subject.kernel != nullptr && subject.violation == lead.violation)
        inquirer.break_down(subject);
      inquirer.find_culprits(subject, cases.size() == 1, search);
    }
  }
}

/// The host's files are read only if some variable is of no use to its module's device code.
void find_unused_by_host(const Measured& measured, Evidence& evidence) {
  std::optional<HostCode> host;
  for (const Module& module : measured.modules) {
    for (const Resource resource : bank_resources()) {
      for (const Symbol& symbol : bank_of(module, resource).symbols) {
        if (symbol.origin.toolkit || !symbol.read_by || !symbol.read_by->empty()) continue;
        if (!host) host = read_host_code(measured.provenance.files);
        const auto lines = evidence.symbols.find(key_of(symbol));
        const bool never_named = module.kind == ModuleKind::whole_program &&
                                 !host->may_look_up_names && lines != evidence.symbols.end() &&
                                 !lines->second.named_again;
        if (never_named || !host->may_use(module, symbol))
          evidence.unused_by_host.insert(key_of(symbol));
      }
    }
  }
}

/// There are none unless `FATBIN` is violated or a host link ran out of reach. A build that only
/// warns gets the quick trials, and compiles nothing.
std::vector<Saving> savings_for(const Measured& measured, const Judgement& judgement,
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

}  // namespace

Evidence investigate(const Measured& measured, const Judgement& judgement, const Criteria& criteria,
                     ProbeRunner& probes, const Search& search) {
  const std::vector<Cause> causes = causes_of(measured.modules, judgement.violations);
  const bool may_probe =
      (judgement.verdict == Verdict::fail || search.is_asked_for()) && !measured.saved;
  Evidence evidence;
  if (may_probe) {
    evidence = find_declarations_of(causes, measured, judgement, search.is_wide, probes);
  }
  add_what_is_free(causes, measured, criteria.rules, evidence);
  find_launch_rows(causes, measured, may_probe, probes, evidence);
  if (!measured.saved) find_unused_by_host(measured, evidence);
  if (may_probe) {
    KernelInquirer inquirer({&measured, &criteria}, search, probes, evidence);
    if (search.is_wide) {
      search_widely(causes, criteria.rules, inquirer, evidence);
    } else if (!search.blames_all()) {
      inquire_into_kernels(causes, inquirer);
    }
    if (search.blame) find_culprits(causes, search, inquirer);
    evidence.blame_was_asked_for = search.blames_all();
    for (const Cause& cause : causes) {
      for (const Case& subject : cause.cases) inquirer.annotate_source(subject);
    }
  }
  if (!measured.saved && (!causes.empty() || !measured.failures.empty())) {
    evidence.line_at = [files = std::make_shared<SourceFiles>(measured)](const Location& at) {
      return files->line_at(at);
    };
  }
  if (!search.blames_all()) evidence.savings = savings_for(measured, judgement, probes);
  return evidence;
}

void profile_kernels(const Measured& measured, ProbeRunner& probes, Evidence& evidence) {
  KernelInquirer inquirer({&measured, nullptr}, {}, probes, evidence);
  for (const Module& module : measured.modules) {
    for (const Kernel& kernel : module.kernels) {
      if (module.code == Code::machine)
        evidence.profiles[{module.id, key_of(kernel)}] =
            inquirer.profile_of(module, kernel, CalleeFiles::all);
    }
  }
}

Evidence investigate_named(const Measured& measured, const NameFilter& is_wanted,
                           ProbeRunner& probes) {
  DeclarationFinder finder(measured);
  for (const Module& module : measured.modules) {
    for (const Resource resource : bank_resources()) {
      for (const Symbol& symbol : bank_of(module, resource).symbols) {
        if (is_wanted(symbol.name, symbol.mangled)) finder.ask_about(symbol, module.arch);
      }
    }
    for (const Kernel& kernel : module.kernels) {
      if (!is_wanted(kernel.name, kernel.mangled)) continue;
      for (const ResourceInfo& resource : resources()) {
        if (resource.shares != nullptr)
          finder.ask_about(kernel, kernel.*resource.shares, module.arch);
      }
    }
  }
  Evidence evidence = std::move(finder).find(probes);
  find_unused_by_host(measured, evidence);
  return evidence;
}

}  // namespace cuda_budget
