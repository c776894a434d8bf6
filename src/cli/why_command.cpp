// `cuda-budget why`: all that is known of one symbol or kernel.
#include <algorithm>
#include <map>

#include "cli/commands.hpp"
#include "cli/narrowing.hpp"
#include "cli/output.hpp"
#include "explain/advice.hpp"
#include "explain/explain.hpp"
#include "explain/findings.hpp"
#include "explain/where_tables.hpp"
#include "figures/symbol_groups.hpp"
#include "os/console.hpp"
#include "probe/investigate.hpp"
#include "probe/whole_names.hpp"
#include "project/build_folder.hpp"
#include "render/kernel_table.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

template <class Figures>
Figures only_named(Figures figures, const Request& request, const std::string& name,
                   ProbeRunner& probes) {
  spell_out_long_names(figures.modules, probes);
  figures.modules =
      narrowed_to_name(narrowed(std::move(figures.modules), filter_of(request), figures.target),
                       name, figures.target);
  return figures;
}

/// `why` tells of figures, and leaves the verdict on them to `report` and `check`.
Report told_in_full(Measured measured, const Request& request, const std::string& name,
                    ProbeRunner& probes) {
  find_other_readers(measured.modules);
  measured = only_named(std::move(measured), request, name, probes);
  measured.refusals.clear();
  Evidence evidence = investigate_named(
      measured,
      [&wanted = name](const std::string& readable, const std::string& mangled) {
        return answers_to(wanted, readable, mangled);
      },
      probes);
  if (request.lines) {
    profile_kernels(measured, probes, evidence);
  } else if (evidence.barred) {
    print_notice("note: lines are missing, because " +
                 obstacle_text(*evidence.barred, Compiler::nvcc));
  }
  Judgement judgement = judge(measured, {});
  return explain(std::move(measured), std::move(judgement), evidence);
}

Report told_in_full(Report saved, const Request& request, const std::string& name,
                    ProbeRunner& probes) {
  saved = only_named(std::move(saved), request, name, probes);
  saved.violations.clear();
  saved.findings.clear();
  saved.history.reset();
  for (Module& module : saved.modules) {
    for (Kernel& kernel : module.kernels) {
      if (!request.lines) kernel.profile = {};
      if (request.lines && kernel.profile.empty()) kernel.profile.obstacle = Obstacle::no_command;
    }
  }
  return saved;
}

/// Returns the verdict that the input has already: that of a saved report, or of a build's budgets.
/// Only a build has looked for the causes and fixes of its failures.
std::optional<Report> standing_verdict(const Input& input, InputOptions options,
                                       ProbeRunner& probes) {
  if (const auto* saved = std::get_if<Report>(&input)) return *saved;
  const Path path = resolve(options.paths.front());
  if (!is_build_folder(path) || !has_budgets(path)) return std::nullopt;
  options.with_budgets = true;
  return std::get<Report>(read_inputs(options, probes));
}

/// Returns what the verdict holds against the kernels of `shown`, without the rows that `why` has
/// printed already.
std::vector<Finding> findings_on(const Report& shown, Report verdict) {
  std::map<std::optional<std::string>, Words> archs_of;
  for (const auto& [kernel, module] : all_kernels(shown))
    archs_of[kernel->mangled].push_back(module->arch.name());
  std::vector<Finding> findings = std::move(verdict.findings);
  // A kernel that fails like another has no finding of its own, so it is worded anew.
  std::erase_if(verdict.violations, [&](const Violation& violation) {
    return !archs_of.contains(violation.mangled) ||
           std::ranges::any_of(findings, [&](const Finding& finding) {
             return finding.mangled == violation.mangled && finding.resource == violation.resource;
           });
  });
  append(findings, findings_of(verdict, {}));
  std::erase_if(findings, [&](const Finding& each) {
    return std::ranges::none_of(each.archs, [&](const std::string& arch) {
      return is_among(arch, archs_of[each.mangled]);
    });
  });
  for (Finding& finding : findings) finding.table = {};
  return findings;
}

}  // namespace

int run_why(const Request& request, const std::string& name) {
  ScratchRunner probes(probe_settings_for(request.inputs));
  Input input = read_inputs(request.inputs, probes);
  std::optional<Report> verdict = request.lines && request.format == OutputFormat::text
                                      ? standing_verdict(input, request.inputs, probes)
                                      : std::nullopt;
  const Report report = std::visit(
      [&](auto figures) { return told_in_full(std::move(figures), request, name, probes); },
      std::move(input));
  std::vector<Finding> findings;
  if (verdict) findings = findings_on(report, std::move(*verdict));
  write_sections(request, report, why_sections(report, name, request.view), findings);
  return exit_ok;
}

}  // namespace cuda_budget
