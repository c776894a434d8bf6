#include <algorithm>
#include <map>
#include <set>

#include "explain/bank_details.hpp"
#include "explain/kernel_details.hpp"
#include "explain/launch_findings.hpp"
#include "explain/where_tables.hpp"
#include "names/brackets.hpp"
#include "names/names.hpp"
#include "names/short_names.hpp"
#include "render/annotated_source.hpp"
#include "render/kernel_table.hpp"
#include "render/sections.hpp"
#include "render/text.hpp"
#include "stored/spelling.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

Section symbol_section(const Module& module, Resource resource, const SymbolGroup& group) {
  const Bank& bank = bank_of(module, resource);
  Section section;
  section.title = group.first().name;
  section.lines.push_back(formatted("{} of {} in {}{}", counted(group.bytes, "byte"),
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
  const SourceProfile& profile = kernel.profile;
  for (const auto& [traced, rows] :
       {std::pair(Resource::regs, &profile.registers), std::pair(Resource::spills, &profile.spills),
        std::pair(Resource::stack, &profile.stack)}) {
    if (traced == resource && !rows->empty()) return where_table(*rows, resource, all_rows);
  }
  return kernel_table(kernel, resource, all_rows);
}

void add_line_sections(const SourceProfile& profile, Compiler compiler, const View& view,
                       Sections& sections) {
  append(sections, annotated_source(profile.lines, view.width));
  if (!profile.obstacle) return;
  sections.back().notes.push_back(
      {{},
       formatted("{}, because {}",
                 profile.lines.empty() ? "no source lines are shown" : "some lines may be missing",
                 obstacle_text(*profile.obstacle, compiler))});
}

void add_kernel_sections(const Module& module, const Kernel& kernel, const View& view,
                         Sections& sections) {
  Section head{kernel.name + kernel.signature, {}, {}, {}};
  head.lines = {"mangled " + kernel.mangled, "from " + describe_origin(kernel.origin),
                describe_block(kernel)};
  if (kernel.occupancy) head.lines.push_back(describe_occupancy(*kernel.occupancy));
  for (const Launch& launch : kernel.launches)
    add_once(head.lines,
             formatted("{} launches {}", shortened(launch.function, 32), describe_launch(launch)));
  for (const WarpRole& role : kernel.roles)
    head.lines.push_back(
        formatted("setmaxnreg gives some warpgroups {} registers", role.registers));
  if (kernel.tensor_share > 0)
    head.lines.push_back("tensor memory: " + (kernel.tensor_columns
                                                  ? counted(*kernel.tensor_columns, "column")
                                                  : "decided at run time"));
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
        formatted("{}: {}{}{}", resource.noun, low ? "at least " : "", to_text(figure),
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
        {kernel.declared_at, formatted("ptxas says: {}.", warning.text)});
  }
  add_line_sections(kernel.profile, module.compiler, view, sections);
}

/// Gathers accounts, and tells those that differ only in their module once.
class Accounts {
 public:
  void add(Sections account, const Module& module) {
    const auto [place, is_new] = places_.try_emplace(sections_text(account, {}), accounts_.size());
    if (is_new) accounts_.emplace_back(std::move(account), Words{});
    accounts_[place->second].second.push_back(to_text(module.id));
  }
  [[nodiscard]] std::size_t size() const { return accounts_.size(); }

  Sections told(std::size_t most) && {
    Sections sections;
    for (std::size_t i = 0; i < std::min(most, accounts_.size()); ++i) {
      auto& [account, modules] = accounts_[i];
      account.front().title += " in " + list_within(modules, screen_width / 2);
      append(sections, std::move(account));
    }
    if (accounts_.size() > most)
      sections.back().notes.push_back(
          {{}, formatted("and {} more; --top 0 shows all.", commas(accounts_.size() - most))});
    return sections;
  }

 private:
  std::map<std::string, std::size_t> places_;
  std::vector<std::pair<Sections, Words>> accounts_;
};

/// Whether `wanted` is `name` without some of its namespaces.
bool ends_in_scope(std::string_view name, std::string_view wanted) {
  const std::string top = top_level_of(name);
  for (auto scope = top.find("::"); scope != std::string::npos; scope = top.find("::", scope + 2)) {
    if (glob_matches(wanted, name.substr(scope + 2))) return true;
  }
  return false;
}

}  // namespace

bool answers_to(const std::string& wanted, const std::string& name, const std::string& mangled) {
  const std::string plain = without_template_arguments(name);
  return wanted == mangled || glob_matches(wanted, name) || glob_matches(wanted, plain) ||
         plain.ends_with("::" + wanted) || ends_in_scope(name, wanted) ||
         is_shown_for(wanted, name);
}

Sections why_sections(const Report& report, const std::string& wanted, const View& view) {
  Accounts symbols;
  for (const Module& module : report.modules) {
    for (const Resource resource : bank_resources()) {
      for (const SymbolGroup& group : group_symbols(bank_of(module, resource))) {
        if (answers_to(wanted, group.first().name, group.first().mangled))
          symbols.add({symbol_section(module, resource, group)}, module);
      }
    }
  }
  Sections sections = std::move(symbols).told(view.top);

  std::vector<PlacedKernel> kernels = all_kernels(report);
  std::erase_if(kernels, [&](const PlacedKernel& one) { return !answers_to(wanted, *one.kernel); });
  // An account takes about a third of a screen, unless lines were asked for.
  const bool has_lines = std::ranges::any_of(
      kernels, [](const PlacedKernel& one) { return !one.kernel->profile.empty(); });
  const std::size_t most = std::max<std::size_t>(view.top / 3, 1);
  Accounts accounts;
  std::set<std::string_view> names;
  for (const auto& [kernel, module] : kernels) {
    names.insert(kernel->mangled);
    if (accounts.size() > most && !has_lines) continue;
    Sections account;
    add_kernel_sections(*module, *kernel, view, account);
    accounts.add(std::move(account), *module);
  }
  if (accounts.size() <= most || has_lines) {
    append(sections, std::move(accounts).told(view.top));
    return sections;
  }
  View table_view = view;
  if (names.size() == 1) table_view.top = kernels.size();
  Section& table =
      sections.emplace_back(kernels_section(kernels, table_view, Folding::architectures));
  table.title = formatted("'{}' is {}, in {}", wanted, counted(names.size(), "kernel"),
                          counted(report.modules.size(), "module"));
  table.notes.push_back({{},
                         "for all about one, give its name as it is shown here, in quotes, and "
                         "choose with --archs."});
  return sections;
}

bool answers_to(const std::string& wanted, const Kernel& kernel) {
  return answers_to(wanted, kernel.name, kernel.mangled) ||
         is_shown_for(wanted, kernel.name, kernel.signature) ||
         (kernel.whole_name && answers_to(wanted, *kernel.whole_name, kernel.mangled));
}

}  // namespace cuda_budget
