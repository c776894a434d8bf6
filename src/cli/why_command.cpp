// `cuda-budget why`: all that is known of one symbol or kernel.
#include "cli/commands.hpp"
#include "cli/narrowing.hpp"
#include "cli/output.hpp"
#include "explain/advice.hpp"
#include "explain/explain.hpp"
#include "explain/where_tables.hpp"
#include "figures/symbol_groups.hpp"
#include "os/console.hpp"
#include "probe/investigate.hpp"
#include "probe/whole_names.hpp"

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

}  // namespace

int run_why(const Request& request, const std::string& name) {
  ScratchRunner probes(probe_settings_for(request.inputs));
  const Report report = std::visit(
      [&](auto figures) { return told_in_full(std::move(figures), request, name, probes); },
      read_inputs(request.inputs, probes));
  write_sections(request, report, why_sections(report, name, request.view));
  return exit_ok;
}

}  // namespace cuda_budget
