#include <algorithm>
#include <cctype>
#include <map>

#include "explain/bank_details.hpp"
#include "names/names.hpp"
#include "names/stable_names.hpp"
#include "render/kernel_table.hpp"
#include "render/sections.hpp"
#include "render/text.hpp"
#include "stored/json.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

constexpr auto right = Table::Kind::number;

std::string kind_text(const Module& module) {
  Words parts{std::string(name_of(module.kind))};
  if (module.code == Code::ptx && !module.modelled) parts.emplace_back("PTX only");
  if (module.code == Code::tile) parts.emplace_back("Tile IR only");
  if (module.modelled && module.kind != ModuleKind::unlinked) parts.emplace_back("modelled");
  return join(parts, ", ");
}

Section modules_section(const std::vector<const Module*>& modules, const View& view) {
  const std::vector<ResourceInfo> figures = columns_of(false);
  Section section{"Modules", {}, {}, {}};
  for (const ResourceInfo& figure : figures)
    section.table.columns.push_back({std::string(figure.column), right});
  append(section.table.columns, {{"kernels", right}, {"kind"}, {"module"}});
  Size other_kernels = 0;
  Size other_modules = 0;
  // Where rows are scarce, a file's architectures share one if their figures are equal.
  std::map<std::tuple<std::string, ModulePart, Words>, std::size_t> places;
  for (const Module* module : modules) {
    Words cells;
    for (const ResourceInfo& figure : figures)
      cells.push_back(to_text(figure_of(*module, figure.id)));
    append(cells, {hides_kernels(module->code) ? "not measured" : commas(module->kernels.size()),
                   kind_text(*module)});
    const auto key = std::tuple(module->id.target, module->id.part, cells);
    if (const auto place = places.find(key); place != places.end() && modules.size() > view.top) {
      section.table.rows[place->second].back() +=
          ", " + replace_all(module->arch.name(), "sm_", "");
    } else if (section.table.rows.size() < view.top) {
      places[key] = section.table.rows.size();
      section.table.rows.emplace_back(std::move(cells)).push_back(to_text(module->id));
    } else {
      other_kernels += module->kernels.size();
      ++other_modules;
    }
  }
  if (other_modules > 0) {
    append(section.table.rows.emplace_back(figures.size()),
           {commas(other_kernels), "", formatted("({})", counted(other_modules, "other module"))});
  }
  if (std::ranges::any_of(
          modules, [](const Module* module) { return module->kind == ModuleKind::unlinked; })) {
    section.notes.push_back(
        {{},
         "unlinked objects: kernel figures are lower bounds until a device link (see --link)."});
  }
  return section;
}

/// Any file that includes Thrust or libcu++ has dozens of their tag objects, which say nothing.
/// Other libraries that build on those add more of a byte each.
bool is_worth_a_table(const Bank& bank) {
  const auto is_tag = [](const Symbol& symbol) { return is_tag_object(symbol.name, symbol.bytes); };
  if (std::ranges::none_of(bank.symbols, is_tag)) return bank.used.value_or(0) > 0;
  return bank.unattributed > 0 || std::ranges::any_of(bank.symbols, [&](const Symbol& symbol) {
           return symbol.bytes > 1 && !is_tag(symbol);
         });
}

/// One table for each distinct bank, with the modules that have it.
void add_bank_sections(const Report& report, Resource resource,
                       const std::vector<const Module*>& modules, const View& view,
                       Sections& sections) {
  const std::size_t most_banks =
      std::max<std::size_t>(view.top / (resource == Resource::cmem ? 4 : 10), 1);
  std::vector<std::pair<Table, Words>> banks;
  for (const Module* module : modules) {
    const bool explained = std::ranges::any_of(report.violations, [&](const Violation& violation) {
      return violation.resource == resource && violation.module == module->id;
    });
    if (explained || !is_worth_a_table(bank_of(*module, resource))) continue;
    Table table = bank_table(report, *module, resource,
                             resource == Resource::cmem ? view.top : (view.top + 1) / 2);
    const auto same = std::ranges::find_if(
        banks, [&](const auto& bank) { return bank.first.rows == table.rows; });
    if (same != banks.end()) {
      same->second.push_back(to_text(module->id));
    } else if (banks.size() < most_banks) {
      banks.emplace_back(std::move(table), Words{to_text(module->id)});
    }
  }
  std::string title(info(resource).noun);
  title.front() = static_cast<char>(std::toupper(title.front()));
  for (auto& [table, ids] : banks) {
    sections.push_back({title + " of " + list_within(ids, 90), {}, std::move(table), {}});
  }
}

}  // namespace

Words sort_keys() {
  Words keys;
  for (const ResourceInfo& column : columns_of(true)) keys.emplace_back(column.sort_key);
  keys.insert(keys.end(), {"occupancy", "name"});
  return keys;
}

Sections overview_sections(const Report& report, const View& view) {
  if (report.modules.empty()) return {};
  std::vector<const Module*> modules;
  for (const Module& module : report.modules) modules.push_back(&module);
  std::ranges::stable_sort(modules, std::greater{}, [](const Module* module) {
    return std::pair(module->constant.used, module->kernels.size());
  });
  Sections sections{modules_section(modules, view)};
  for (const Resource resource : bank_resources())
    add_bank_sections(report, resource, modules, view, sections);
  if (Section kernels = kernels_section(all_kernels(report), view, Folding::templates);
      !kernels.table.rows.empty()) {
    if (report.launches && report.launches->found > 0) {
      kernels.notes.push_back(
          {{},
           launches_read_text(*report.launches) +
               ". Where a kernel's launch is known, the occupancy is that launch's."});
    }
    sections.push_back(std::move(kernels));
  }
  return sections;
}

}  // namespace cuda_budget
