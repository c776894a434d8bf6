#include "explain/where_tables.hpp"

#include <algorithm>

#include "lines/where_rows.hpp"
#include "names/names.hpp"
#include "stored/spelling.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// In a table a function goes by its last name, since a library's scopes would fill the line.
std::string brief_function(const std::string& name) {
  constexpr std::size_t width = 32;
  if (name.size() <= width) return name;
  const std::string plain = without_template_arguments(name);
  const std::size_t scope = plain.rfind("::");
  if (contains(plain, "{lambda(")) return "a lambda";
  const std::string last = scope == std::string::npos ? plain : plain.substr(scope + 2);
  return shortened(last.starts_with("operator") && plain.size() <= 2 * width ? plain : last,
                   2 * width);
}

/// The place in the row's chain of the first call that no other row of the same line shares.
std::size_t distinct_caller(const WhereRow& row, const std::vector<WhereRow>& rows) {
  std::ptrdiff_t shared = 1;
  for (const WhereRow& other : rows) {
    if (other.at != row.at)
      shared = std::max(shared, std::ranges::mismatch(row.at, other.at).in1 - row.at.begin());
  }
  return std::min(static_cast<std::size_t>(shared), row.at.size() - 1);
}

/// Gives "in mix<24>, from k.cu:12", after the row's own label.
std::string context_cell(const WhereRow& row, const std::vector<WhereRow>& rows) {
  Words parts;
  if (row.variable) parts.push_back(row.variable.value_or("") + row.extents);
  if (row.inlined) {
    const auto call = std::ranges::find(row.functions, *row.inlined) - row.functions.begin() + 1;
    parts.push_back(brief_function(*row.inlined));
    parts.push_back(formatted(
        "inlined{}{}", row.copies ? formatted(" {} times", commas(*row.copies)) : "",
        call < std::ssize(row.at) ? ", as at " + brief_place(row.at[static_cast<std::size_t>(call)])
                                  : ""));
    return join(parts, ", ");
  }
  if (row.what) parts.push_back(row.at.empty() ? "(" + *row.what + ")" : *row.what);
  if (row.inside && row.kind == RowKind::values)
    parts.push_back("by " + brief_function(*row.inside));
  if (!row.functions.empty() && !row.functions.front().empty()) {
    parts.push_back("in " + brief_function(row.functions.front()));
  }
  if (row.at.size() > 1) parts.push_back("from " + brief_place(row.at[distinct_caller(row, rows)]));
  if (row.role > 0) parts.push_back(formatted("in the role of {}", row.role));
  if (row.unrolled) parts.emplace_back("in an unrolled loop");
  return join(parts, ", ");
}

std::vector<WhereRow> rows_with_totals(const std::vector<WhereRow>& rows, Resource resource,
                                       std::size_t most) {
  // Each role has registers of its own, and so a total of its own.
  const bool has_parts = resource == Resource::regs;
  std::vector<WhereRow> shown;
  for (const auto& [role, own] :
       has_parts ? rows_by_role(rows) : decltype(rows_by_role(rows)){{0, rows}}) {
    std::vector<WhereRow> part = largest_rows(own, role > 0 ? (most + 1) / 2 : most);
    std::stable_partition(part.begin(), part.end(), [](const WhereRow& row) {
      return row.kind != RowKind::rest || !row.at.empty();
    });
    WhereRow total;
    total.text = role > 0 ? formatted("total of the role that setmaxnreg gives {}", role) : "total";
    for (WhereRow& row : part) {
      total.amount += row.amount;
      if (has_parts) row.role = 0;
    }
    append(shown, std::move(part));
    if (!own.empty()) shown.push_back(std::move(total));
  }
  return shown;
}

}  // namespace

std::string brief_place(const Location& at) {
  return to_text(Location{Path(at.file).filename().string(), at.line});
}

std::string held_text(const WhereRow& row) {
  if (!row.held_across) return {};
  return brief_function(*row.held_across) + (row.held_at ? " at " + brief_place(*row.held_at) : "");
}

Table where_table(const std::vector<WhereRow>& rows, Resource resource, std::size_t most) {
  const bool of_values = resource == Resource::regs || resource == Resource::spills;
  Table table{{{resource == Resource::regs ? "registers" : "bytes", Table::Kind::number},
               {of_values ? "filled at" : "at", Table::Kind::location},
               {resource == Resource::smem ? "shared variable" : "what"}},
              {}};
  const std::vector<WhereRow> shown = rows_with_totals(rows, resource, most);
  const bool any_held =
      std::ranges::any_of(shown, [](const WhereRow& row) { return row.held_across.has_value(); });
  if (any_held) table.columns.push_back({"held across"});
  const bool any_declared =
      std::ranges::any_of(shown, [](const WhereRow& row) { return row.declared_at.has_value(); });
  if (any_declared)
    table.columns.insert(table.columns.begin() + 1, {"declared at", Table::Kind::location});
  for (const WhereRow& row : shown) {
    table.rows.push_back({commas(row.amount), row.at.empty() ? "" : to_text(row.at.front()),
                          row.at.empty() && row.text ? *row.text : context_cell(row, shown),
                          held_text(row)});
  }
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    Words& cells = table.rows[i];
    if (any_declared) cells.insert(cells.begin() + 1, to_text(shown[i].declared_at));
    cells.resize(table.columns.size());
  }
  if (std::ranges::none_of(shown, [](const WhereRow& row) { return row.before.has_value(); }))
    return table;
  table.columns.insert(table.columns.begin() + 1, {"was", Table::Kind::number});
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    const std::optional<Size> before = shown[i].before;
    table.rows[i].insert(table.rows[i].begin() + 1, before ? commas(*before) : "");
  }
  return table;
}

std::string obstacle_text(Obstacle obstacle, Compiler compiler) {
  const std::string_view line_info = terms_of(compiler).line_info;
  switch (obstacle) {
    case Obstacle::no_command:
      return formatted(
          "the command that compiled this code is not known.\n"
          "Name the build folder, or the folder of objects that the launcher has compiled. For "
          "lines alone, {} is enough.",
          line_info);
    case Obstacle::other_code:
      return formatted(
          "compiling the file again gave other machine code than was built.\n"
          "If the source has changed, build again. Otherwise compile it with {}.",
          line_info);
    case Obstacle::out_of_time:
      return "the time for explaining ran out.\n"
             "Raise CUDA_BUDGET_PROBE_SECONDS. The steps that finished are kept for the next run.";
    case Obstacle::no_disassembler:
      return "nvdisasm was not found in the toolkit or on the PATH.\n"
             "It is in the package cuda-nvdisasm, from NVIDIA or conda-forge.";
    case Obstacle::other_disassembler:
      return "the nvdisasm that was found cannot follow code from this toolkit.\n"
             "Put the nvdisasm of the toolkit's own version beside its ptxas, or first on the "
             "PATH.";
    case Obstacle::not_trusted:
      return "the command that compiled this code came with its files, and was not run.\n"
             "If you trust them, add --trust.";
    case Obstacle::toolkit_code:
      return "some of this code is NVIDIA's, and comes with no source.";
    case Obstacle::not_traced:
      return "the instructions that were found do not add up to the figure.";
    case Obstacle::probes_off:
      return "that takes another compile or link, which CUDA_BUDGET_PROBE=OFF forbids.";
    case Obstacle::tool_failed:
      break;
  }
  return "the compiler or nvdisasm failed on this code.\nCUDA_BUDGET_TRACE=1 shows the command and "
         "its error.";
}

}  // namespace cuda_budget
