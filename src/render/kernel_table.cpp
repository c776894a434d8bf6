#include "render/kernel_table.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include <fmt/format.h>
#include <span>
#include <unordered_set>

#include "format/spelling.hpp"
#include "model/names.hpp"
#include "model/short_names.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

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

struct KernelRow {
  std::string family;
  std::vector<PlacedKernel> kernels;
  std::size_t names = 0;                       ///< How many differ among those.
  std::optional<std::string> whole_name = {};  ///< That of its first kernel.
};

using Weighed = std::pair<double, PlacedKernel>;

/// Orders by name the kernels that weigh as much as the first, and returns how many those are.
std::size_t order_equals(std::span<Weighed> kernels) {
  const auto end =
      std::ranges::upper_bound(kernels, kernels.front().first, std::greater{}, &Weighed::first);
  std::ranges::stable_sort(kernels.begin(), end, {}, [](const Weighed& one) {
    return std::tie(one.second.kernel->name, one.second.module->arch, one.second.kernel->mangled);
  });
  return static_cast<std::size_t>(end - kernels.begin());
}

/// Returns the first rows, in the order of their heaviest kernels.
std::vector<KernelRow> rows_of(const std::vector<PlacedKernel>& kernels, const View& view,
                               Folding folding) {
  std::vector<Weighed> sorted;
  for (const PlacedKernel& one : kernels)
    sorted.emplace_back(weight_of(*one.kernel, view.sort), one);
  std::ranges::stable_sort(sorted, std::greater{}, &Weighed::first);
  // While the rows can show a fair share of the kernels, each is better seen by itself.
  const bool folds = kernels.size() > view.top * (folding == Folding::templates ? 3 : 1);
  std::vector<KernelRow> rows;
  std::map<std::string, std::size_t> places;
  std::set<std::string_view> templates;
  std::unordered_map<std::string_view, std::string> families;
  for (std::size_t i = 0, ordered = 0; i < sorted.size(); ++i) {
    // Comparing names takes time, and their order stops mattering once the rows are chosen.
    if (i == ordered && rows.size() < view.top)
      ordered += order_equals(std::span(sorted).subspan(i));
    const PlacedKernel& one = sorted[i].second;
    const std::string_view name = one.kernel->name;
    const std::string_view plain = name.substr(0, name.find('<'));
    // Finding a family takes time, and most kernels of a large library are in no row.
    if (rows.size() == view.top && !templates.contains(plain)) continue;
    auto [family, is_new] = families.try_emplace(name);
    if (is_new) family->second = folding == Folding::templates ? family_of(name) : name;
    const std::string key =
        family->second == name ? family->second + one.kernel->signature : family->second;
    if (const auto place = places.find(key); folds && place != places.end()) {
      rows[place->second].kernels.push_back(one);
    } else if (rows.size() < view.top) {
      places[key] = rows.size();
      templates.insert(plain);
      rows.push_back({family->second, {one}});
    }
  }
  for (KernelRow& row : rows) {
    std::unordered_set<std::string_view> names;
    for (const PlacedKernel& one : row.kernels) names.insert(one.kernel->name);
    row.names = names.size();
  }
  return rows;
}

void add_whole_names(std::vector<KernelRow>& rows, const View& view) {
  std::vector<const Kernel*> named;
  for (const KernelRow& row : rows) {
    if (row.names == 1) named.push_back(row.kernels.front().kernel);
  }
  const auto names =
      view.whole_names_of ? view.whole_names_of(named) : std::map<std::string, std::string>{};
  for (KernelRow& row : rows) {
    const Kernel& first = *row.kernels.front().kernel;
    const auto name = names.find(first.mangled);
    row.whole_name = name != names.end() ? name->second : first.whole_name;
  }
}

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
  const std::string count = fmt::format("{} x ", commas(row.names));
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
    if (width_of(table) + name_width <= screen_width) break;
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
  constexpr std::size_t least_name_width = 32;
  constexpr std::size_t good_name_width = 56;
  std::vector<KernelRow> rows = rows_of(kernels, view, folding);
  add_whole_names(rows, view);
  Section section{"Kernels by " + view.sort, {}, {}, {}};
  Table& table = section.table;
  for (const ResourceInfo& column : columns_of(true))
    table.columns.push_back({std::string(column.column), Table::Kind::number});
  append(table.columns, {{"occupancy", Table::Kind::number}, {"arch"}, {"kernel"}});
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
    longest_name = std::max(longest_name, name_cell(row, false, good_name_width).size());
  }
  const Words left_out = make_room(table, longest_name, view);
  const std::size_t width =
      std::max(screen_width - std::min(screen_width, width_of(table)), least_name_width);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    table.rows[i].push_back(
        name_cell(rows[i], signatures[rows[i].kernels.front().kernel->name].size() > 1, width));
  }
  if (kernels.size() > shown) {
    table.rows.emplace_back(table.columns.size()).back() =
        fmt::format("({}; see --top)", counted(kernels.size() - shown, "other kernel"));
  }
  if (!left_out.empty())
    section.notes.push_back(
        {{},
         fmt::format("there is no room for {}. --sort or --top 0 brings a column back.",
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
