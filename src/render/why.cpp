#include <algorithm>

#include <fmt/format.h>

#include "explain/bank_details.hpp"
#include "explain/kernel_details.hpp"
#include "explain/where_tables.hpp"
#include "format/spelling.hpp"
#include "model/names.hpp"
#include "render/sections.hpp"

namespace cuda_budget {
namespace {

Section symbol_section(const Module& module, Resource resource, const SymbolGroup& group) {
  const Bank& bank = bank_of(module, resource);
  Section section;
  section.title = fmt::format("{} in {}", group.first().name, to_text(module.id));
  section.lines.push_back(fmt::format("{} of {} in {}{}", counted(group.bytes, "byte"),
                                      to_text(Figure{bank.used}), info(resource).noun,
                                      group.first().origin.toolkit ? "; it is the toolkit's" : ""));
  section.table.columns = {{"bytes", Table::Kind::number},
                           {"offset", Table::Kind::number},
                           {"declared at", Table::Kind::location},
                           {"brought in by"},
                           {"referred to by"}};
  for (const Symbol* copy : group.copies) {
    std::string readers = copy->read_by ? join(*copy->read_by, ", ") : "(not known)";
    if (readers.empty()) readers = copy->dead ? "(a dead copy)" : "(no device code)";
    section.table.rows.push_back({commas(copy->bytes), copy->offset ? commas(*copy->offset) : "",
                                  to_text(copy->declared_at), describe_origin(copy->origin),
                                  readers});
  }
  for (const Advice& advice : bank.advice) {
    if (advice.subject == group.first().name ||
        advice.subject == to_text(group.first().origin.object)) {
      section.notes.push_back({advice.at, advice.text});
    }
  }
  return section;
}

/// The rows of `why --lines` take the place of the functions behind a figure.
Table figure_table(const Kernel& kernel, Resource resource) {
  constexpr std::size_t all_rows = 100;
  const KernelTrace& trace = kernel.trace;
  for (const auto& [traced, rows] :
       {std::pair(Resource::regs, &trace.registers), std::pair(Resource::spills, &trace.spills),
        std::pair(Resource::stack, &trace.stack)}) {
    if (traced == resource && !rows->empty()) return where_table(*rows, resource, all_rows);
  }
  return kernel_table(kernel, resource, all_rows);
}

Section lines_section(const KernelTrace& trace) {
  Section section;
  section.table = lines_table(trace.lines);
  if (!trace.lines.empty())
    section.lines = {
        "by source line; what a line touches is counted in instructions, not in executions:"};
  if (trace.obstacle) {
    section.notes.push_back({{},
                             fmt::format("{}, because {}",
                                         trace.lines.empty() ? "no source lines are shown"
                                                             : "some lines may be missing",
                                         obstacle_text(*trace.obstacle))});
  }
  return section;
}

void add_kernel_sections(const Module& module, const Kernel& kernel, Sections& sections) {
  Section head{
      fmt::format("{}{} in {}", kernel.name, kernel.signature, to_text(module.id)), {}, {}, {}};
  head.lines = {"mangled " + kernel.mangled, "from " + describe_origin(kernel.origin),
                describe_block(kernel)};
  if (kernel.occupancy) head.lines.push_back(describe_occupancy(*kernel.occupancy));
  if (kernel.declared_at) head.notes.push_back({kernel.declared_at, "it is defined here."});
  if (module.kind == ModuleKind::unlinked) {
    head.notes.push_back({{}, "it is not linked yet, so the figures are lower bounds."});
  }
  sections.push_back(std::move(head));
  for (const ResourceInfo& resource : resources()) {
    if (!resource.per_kernel() || resource.at_least) continue;
    const Figure figure = figure_of(kernel, resource.id);
    const bool low = upper_bound_of(kernel, resource.id).has_value();
    const std::string line =
        fmt::format("{}: {}{}{}", resource.noun, low ? "at least " : "", to_text(figure),
                    figure.value && resource.scale == Scale::bytes ? " bytes" : "");
    Table table = figure_table(kernel, resource.id);
    if (!sections.back().table.rows.empty() || !sections.back().title.empty()) {
      sections.emplace_back();
    }
    sections.back().lines.push_back(line);
    sections.back().table = std::move(table);
  }
  for (const PerfWarning& warning : kernel.perf_warnings.value_or(std::vector<PerfWarning>{})) {
    sections.back().notes.push_back(
        {kernel.declared_at, fmt::format("ptxas says: {}.", warning.text)});
  }
  if (!kernel.trace.empty()) sections.push_back(lines_section(kernel.trace));
}

}  // namespace

bool answers_to(const std::string& wanted, const std::string& name, const std::string& mangled) {
  const std::string plain = without_template_arguments(name);
  return wanted == mangled || glob_matches(wanted, name) || glob_matches(wanted, plain) ||
         plain.ends_with("::" + wanted);
}

Sections why_sections(const Report& report, const std::string& wanted) {
  Sections sections;
  for (const Module& module : report.modules) {
    for (const Resource resource : bank_resources()) {
      for (const SymbolGroup& group : group_symbols(bank_of(module, resource))) {
        if (answers_to(wanted, group.first().name, group.first().mangled)) {
          sections.push_back(symbol_section(module, resource, group));
        }
      }
    }
    for (const Kernel& kernel : module.kernels) {
      if (answers_to(wanted, kernel)) {
        add_kernel_sections(module, kernel, sections);
      }
    }
  }
  return sections;
}

bool answers_to(const std::string& wanted, const Kernel& kernel) {
  return answers_to(wanted, kernel.name, kernel.mangled) ||
         (kernel.whole_name && answers_to(wanted, *kernel.whole_name, kernel.mangled));
}

}  // namespace cuda_budget
