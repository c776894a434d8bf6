#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "explain/bank_details.hpp"
#include "format/json.hpp"
#include "model/names.hpp"
#include "render/sections.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

constexpr auto right = Table::Kind::number;

/// Returns the resources that have a column in the table of kernels, or in that of modules.
std::vector<ResourceInfo> columns_of(bool kernels) {
  std::vector<ResourceInfo> columns;
  std::ranges::copy_if(resources(), std::back_inserter(columns), [&](const ResourceInfo& resource) {
    return !resource.column.empty() && resource.per_kernel() == kernels;
  });
  return columns;
}

std::string kind_text(const Module& module) {
  Words parts{std::string(name_of(module.kind))};
  if (module.code == Code::ptx && !module.modelled) parts.emplace_back("PTX only");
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
  for (std::size_t i = 0; i < modules.size(); ++i) {
    const Module& module = *modules[i];
    if (i >= view.top) {
      other_kernels += module.kernels.size();
      continue;
    }
    Words& cells = section.table.rows.emplace_back();
    for (const ResourceInfo& figure : figures)
      cells.push_back(to_text(figure_of(module, figure.id)));
    append(cells, {module.code == Code::lto ? "not measured" : commas(module.kernels.size()),
                   kind_text(module), to_text(module.id)});
  }
  if (modules.size() > view.top) {
    append(section.table.rows.emplace_back(figures.size()),
           {commas(other_kernels), "",
            fmt::format("({})", counted(modules.size() - view.top, "other module"))});
  }
  if (std::ranges::any_of(
          modules, [](const Module* module) { return module->kind == ModuleKind::unlinked; })) {
    section.notes.push_back(
        {{},
         "unlinked objects: kernel figures are lower bounds until a device link (see --link)."});
  }
  return section;
}

/// One table for each distinct bank, with the modules that have it.
void add_bank_sections(const Report& report, const std::vector<const Module*>& modules,
                       const View& view, Sections& sections) {
  const std::size_t most_banks = std::max<std::size_t>(view.top / 3, 1);
  std::vector<std::pair<Table, Words>> banks;
  for (const Module* module : modules) {
    const bool explained = std::ranges::any_of(report.violations, [&](const Violation& violation) {
      return violation.resource == Resource::cmem && violation.module == module->id;
    });
    if (module->constant.used.value_or(0) == 0 || explained) continue;
    Table table = bank_table(report, *module, Resource::cmem, view.top);
    const auto same = std::ranges::find_if(
        banks, [&](const auto& bank) { return bank.first.rows == table.rows; });
    if (same != banks.end()) {
      same->second.push_back(to_text(module->id));
    } else if (banks.size() < most_banks) {
      banks.emplace_back(std::move(table), Words{to_text(module->id)});
    }
  }
  for (auto& [table, ids] : banks) {
    sections.push_back({"Constant memory of " + list_some(ids, 3), {}, std::move(table), {}});
  }
}

/// Larger is worse. Unbounded is worst, and not measured comes last.
double weight_of(const Kernel& kernel, const std::string& sort) {
  if (sort == "occupancy") return kernel.occupancy ? -kernel.occupancy->percent : -1e18;
  const auto table = resources();
  const auto column = std::ranges::find(table, sort, &ResourceInfo::sort_key);
  if (column == table.end()) return 0;
  const Figure figure = figure_of(kernel, column->id);
  if (!figure.value) return figure.unbounded ? 1e18 : -1e18;
  return static_cast<double>(*figure.value) * (info(column->id).at_least ? -1 : 1);
}

Section kernels_section(const Report& report, const View& view) {
  struct Row {
    double weight;
    const Kernel* kernel;
    const Module* module;
  };
  std::vector<Row> rows;
  for (const Module& module : report.modules) {
    for (const Kernel& kernel : module.kernels) {
      rows.push_back({weight_of(kernel, view.sort), &kernel, &module});
    }
  }
  const std::size_t shown = std::min(rows.size(), view.top);
  std::partial_sort(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(shown), rows.end(),
                    [](const Row& a, const Row& b) {
                      const auto order =
                          std::tie(b.weight, a.kernel->name, a.module->arch, a.kernel->mangled) <=>
                          std::tie(a.weight, b.kernel->name, b.module->arch, b.kernel->mangled);
                      return std::is_neq(order) ? std::is_lt(order)
                                                : to_text(a.module->id) < to_text(b.module->id);
                    });
  std::map<std::string_view, std::string_view> signatures;
  std::map<std::string_view, bool> overloaded;
  for (std::size_t i = 0; i < shown; ++i) {
    const Kernel& kernel = *rows[i].kernel;
    overloaded[kernel.name] |=
        signatures.try_emplace(kernel.name, kernel.signature).first->second != kernel.signature;
  }

  Section section{"Kernels by " + view.sort, {}, {}, {}};
  for (const ResourceInfo& column : columns_of(true)) {
    section.table.columns.push_back({std::string(column.column), right});
  }
  section.table.columns.insert(section.table.columns.end(),
                               {{"occupancy", right}, {"arch"}, {"kernel"}});
  bool any_unknown = false;
  for (std::size_t i = 0; i < shown; ++i) {
    const Kernel& kernel = *rows[i].kernel;
    Words& cells = section.table.rows.emplace_back();
    for (const ResourceInfo& column : columns_of(true)) {
      const Figure figure = figure_of(kernel, column.id);
      const bool low = upper_bound_of(kernel, column.id).has_value();
      cells.push_back(figure == Figure{} ? "?" : (low ? ">=" : "") + to_text(figure));
      any_unknown |= figure == Figure{};
    }
    cells.insert(
        cells.end(),
        {kernel.occupancy ? percent(kernel.occupancy->percent) : "?", rows[i].module->arch.name(),
         shortened(kernel.name + (overloaded[kernel.name] ? kernel.signature : ""), 60)});
  }
  if (rows.size() > shown) {
    Words& cells = section.table.rows.emplace_back(section.table.columns.size());
    cells.back() = fmt::format("({}; see --top)", counted(rows.size() - shown, "other kernel"));
  }
  if (any_unknown) section.notes.push_back({{}, "? is not measured."});
  return section;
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
  add_bank_sections(report, modules, view, sections);
  if (Section kernels = kernels_section(report, view); !kernels.table.rows.empty()) {
    sections.push_back(std::move(kernels));
  }
  return sections;
}

}  // namespace cuda_budget
