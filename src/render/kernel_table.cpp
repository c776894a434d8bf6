#include "render/kernel_table.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "names/names.hpp"
#include "names/short_names.hpp"
#include "render/kernel_rows.hpp"
#include "stored/spelling.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

std::string range_text(const std::string& least, const std::string& most) {
  return least == most ? most : least + "-" + most;
}

std::string figure_cell(const KernelRow& row, Resource resource) {
  std::set<Size> values;
  bool unknown = false;
  bool low = false;
  for (const auto& [kernel, module] : row.kernels) {
    const Figure figure = figure_of(*kernel, resource);
    if (figure.unbounded) return to_text(figure);
    if (figure.value) values.insert(*figure.value);
    unknown |= !figure.value;
    low |= upper_bound_of(*kernel, resource).has_value();
  }
  if (values.empty()) return "?";
  return (low ? ">=" : "") + range_text(commas(*values.begin()), commas(*values.rbegin())) +
         (unknown ? "?" : "");
}

std::string occupancy_cell(const KernelRow& row) {
  std::set<double> values;
  for (const auto& [kernel, module] : row.kernels) {
    const std::optional<Occupancy>& occupancy = kernel->occupancy;
    if (!occupancy) return "?";
    values.insert(occupancy->percent);
  }
  return replace_all(range_text(percent(*values.begin()), percent(*values.rbegin())), "%-", "-");
}

std::string arch_cell(const KernelRow& row) {
  std::set<Arch> archs;
  for (const PlacedKernel& one : row.kernels) archs.insert(one.module->arch);
  return replace_all(range_text(archs.begin()->name(), archs.rbegin()->name()), "-sm_", "-");
}

std::string name_cell(const KernelRow& row, bool is_overloaded, std::size_t width) {
  const Kernel& first = *row.kernels.front().kernel;
  if (row.names == 1)
    return is_overloaded ? shortened(first.name + first.signature, width)
                         : shortened(row.whole_name.value_or(first.name), width);
  const std::string count = formatted("{} x ", commas(row.names));
  // A star in place of the namespaces leaves it a glob that finds these kernels.
  const auto scopes_end = row.family.rfind("::", row.family.find('<'));
  const bool fits = count.size() + row.family.size() <= width || scopes_end == std::string::npos;
  const std::string glob = fits ? row.family : "*" + row.family.substr(scopes_end + 2);
  return count + (count.size() + glob.size() <= width
                      ? glob
                      : glob.substr(0, width - count.size() - 1) + "*");
}

std::size_t width_of(const Table& table) {
  std::size_t total = 2;
  for (std::size_t column = 0; column + 1 < table.columns.size(); ++column) {
    std::size_t width = table.columns[column].title.size();
    for (const Words& cells : table.rows) width = std::max(width, cells[column].size());
    total += width + 2;
  }
  return total;
}

/// Takes out the last columns of figures until names fit, and returns their titles. The first few
/// stay, and so do those that limit a launch or give the order.
Words make_room(Table& table, std::size_t name_width, const View& view) {
  constexpr std::size_t always_shown = 4;
  const bool is_for_a_screen = view.top != View::all_rows;
  const std::vector<ResourceInfo> figures = columns_of(true);
  Words titles;
  for (std::size_t i = figures.size(); is_for_a_screen && i-- > always_shown;) {
    if (width_of(table) + name_width <= view.width) break;
    if (figures[i].at_least || figures[i].sort_key == view.sort) continue;
    const auto place = static_cast<std::ptrdiff_t>(i);
    titles.emplace(titles.begin(), figures[i].column);
    table.columns.erase(table.columns.begin() + place);
    for (Words& cells : table.rows) cells.erase(cells.begin() + place);
  }
  return titles;
}

}  // namespace

std::vector<ResourceInfo> columns_of(bool kernels) {
  std::vector<ResourceInfo> columns;
  std::ranges::copy_if(resources(), std::back_inserter(columns), [&](const ResourceInfo& resource) {
    return !resource.column.empty() && resource.per_kernel() == kernels;
  });
  return columns;
}

std::vector<PlacedKernel> all_kernels(const Report& report) {
  std::vector<PlacedKernel> all;
  for (const Module& module : report.modules) {
    for (const Kernel& kernel : module.kernels) all.push_back({&kernel, &module});
  }
  return all;
}

Section kernels_section(const std::vector<PlacedKernel>& kernels, const View& view,
                        Folding folding) {
  const std::vector<KernelRow> rows = kernel_rows(kernels, view, folding);
  Section section{"Kernels by " + view.sort, {}, {}, {}};
  Table& table = section.table;
  for (const ResourceInfo& column : columns_of(true))
    table.columns.push_back({std::string(column.column), Table::Kind::number});
  append(table.columns,
         {{"occupancy", Table::Kind::number}, {"arch"}, {"kernel", Table::Kind::name}});
  std::map<std::string_view, std::set<std::string_view>> signatures;
  std::size_t shown = 0;
  std::size_t longest_name = 0;
  bool any_unknown = false;
  for (const KernelRow& row : rows) {
    Words& cells = table.rows.emplace_back();
    for (const ResourceInfo& column : columns_of(true))
      any_unknown |= cells.emplace_back(figure_cell(row, column.id)).ends_with('?');
    append(cells, {occupancy_cell(row), arch_cell(row)});
    signatures[row.kernels.front().kernel->name].insert(row.kernels.front().kernel->signature);
    shown += row.kernels.size();
    longest_name = std::max(longest_name, name_cell(row, false, longest_ordinary_name).size());
  }
  const Words left_out = make_room(table, longest_name, view);
  const std::size_t room = view.width - std::min(view.width, width_of(table));
  const std::size_t width =
      std::max(room, view.top == View::all_rows ? usual_name_width : longest_ordinary_name);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    table.rows[i].push_back(
        name_cell(rows[i], signatures[rows[i].kernels.front().kernel->name].size() > 1, width));
  }
  if (kernels.size() > shown) {
    table.rows.emplace_back(table.columns.size()).back() =
        formatted("({}; see --top)", counted(kernels.size() - shown, "other kernel"));
  }
  if (!left_out.empty())
    section.notes.push_back(
        {{},
         formatted("there is no room for {}. --sort or --top 0 brings a column back.",
                   join(left_out, ", "))});
  if (any_unknown) section.notes.push_back({{}, "? is not measured."});
  if (shown > rows.size())
    section.notes.push_back({{},
                             "a row of several instances or architectures gives ranges. --top 0 "
                             "lists each by itself."});
  return section;
}

std::string list_within(const Words& words, std::size_t width) {
  std::size_t most = 3;
  while (most > 1 && list_some(words, most).size() > width) --most;
  return list_some(words, most);
}

}  // namespace cuda_budget
