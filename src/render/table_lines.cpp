// A table that is too wide gives up the folders of its paths first. Then its last columns go under
// their rows, one by one.
#include "render/table_lines.hpp"

#include <algorithm>

#include "names/brackets.hpp"
#include "render/short_paths.hpp"
#include "stored/spelling.hpp"

namespace cuda_budget {
namespace {

/// Goes on at `column` of a new line, after a comma or semicolon that is in no name's brackets.
std::string wrapped(std::string line, std::size_t column, std::size_t width) {
  constexpr std::size_t least_room = 24;
  if (letters_in(line) <= width || column + least_room > width) return line;
  std::size_t end = 0;
  const std::string top = line.substr(0, column) + top_level_of(line.substr(column));
  for (std::size_t i = column; i + 1 < top.size() && (i < width || end == 0); ++i) {
    if ((top[i] == ',' || top[i] == ';') && top[i + 1] == ' ') end = i + 1;
  }
  if (end == 0) return line;
  return line.substr(0, end) + "\n" +
         wrapped(std::string(column, ' ') + line.substr(end + 1), column, width);
}

struct PrintedColumn {
  Table::Kind kind;
  Words cells;  ///< The title comes first.
};

/// Leaves out the columns that are empty in every row.
std::vector<PrintedColumn> printed_columns(const Table& table, const TextStyle& style) {
  const TextStyle as_stored{{}, false, style.visual_studio};
  std::vector<PrintedColumn> columns;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    PrintedColumn column{table.columns[i].kind, {table.columns[i].title}};
    bool has_text = false;
    for (const Words& row : table.rows) {
      const std::string cell = i < row.size() ? row[i] : "";
      has_text |= !cell.empty();
      column.cells.push_back(printable(column.kind == Table::Kind::location && !cell.empty()
                                           ? jumpable(parse_location(cell), as_stored)
                                           : cell));
    }
    if (has_text) columns.push_back(std::move(column));
  }
  return columns;
}

struct Layout {
  std::size_t side_by_side = 0;  ///< The columns past this many go under their rows.
  std::size_t width = 0;
};

Words lines_of(const std::vector<PrintedColumn>& columns, const Layout& layout) {
  Words lines(columns.empty() ? 1 : columns.front().cells.size(), "  ");
  std::size_t last_start = 0;
  std::optional<std::size_t> text_start;
  for (std::size_t at = 0; at < layout.side_by_side; ++at) {
    const auto& [kind, cells] = columns[at];
    last_start = letters_in(lines.front());
    if (!text_start && kind != Table::Kind::number && last_start <= layout.width / 2)
      text_start = last_start;
    std::size_t width = 0;
    for (const std::string& cell : cells) width = std::max(width, letters_in(cell));
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string gap(width - letters_in(cells[i]), ' ');
      lines[i] += (kind == Table::Kind::number ? gap + cells[i] : cells[i] + gap) + "  ";
    }
  }
  const std::size_t indent = text_start.value_or(2) + 2;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    lines[i].erase(lines[i].find_last_not_of(' ') + 1);
    lines[i] = wrapped(lines[i], last_start, layout.width);
    for (std::size_t at = layout.side_by_side; at < columns.size() && i > 0; ++at) {
      const Words& cells = columns[at].cells;
      if (!cells[i].empty())
        lines[i] += "\n" + wrapped(std::string(indent, ' ') + cells.front() + ": " + cells[i],
                                   indent + 2, layout.width);
    }
  }
  return lines;
}

bool fits(const Words& lines, std::size_t width) {
  return std::ranges::all_of(lines, [&](const std::string& row) {
    return std::ranges::all_of(split(row, '\n'),
                               [&](std::string_view line) { return letters_in(line) <= width; });
  });
}

/// What has gone under a row does not count, since moving more columns would not shorten it.
bool overflows_terminal(const Words& lines, const TextStyle& style) {
  return style.terminal_columns && std::ranges::any_of(lines, [&](const std::string& row) {
           return letters_in(split(row, '\n').front()) >
                  std::max(style.width, style.terminal_columns.value_or(0));
         });
}

}  // namespace

Words table_lines(const Table& table, const TextStyle& style) {
  std::vector<PrintedColumn> columns = printed_columns(table, style);
  const Layout plain{columns.size(), style.width};
  Words lines = lines_of(columns, plain);
  for (const std::size_t folders : {4U, 2U, 1U, 0U}) {
    const auto shorter = fits(lines, style.width) ? std::nullopt : with_short_paths(table, folders);
    if (!shorter) continue;
    columns = printed_columns(*shorter, style);
    lines = lines_of(columns, plain);
  }
  if (fits(lines, style.width)) return lines;
  // In a pipe or a file, a row's name stays on the line of its figures, where a search finds both.
  const auto can_go_below = [&](std::size_t i) {
    const bool is_searched_for =
        columns[i].kind == Table::Kind::name || columns[i].kind == Table::Kind::number;
    return i > 1 && (!is_searched_for || overflows_terminal(lines, style));
  };
  for (std::size_t count = columns.size();; --count) {
    lines = lines_of(columns, {count, style.width});
    if (fits(lines, style.width) || !can_go_below(count - 1)) return lines;
  }
}

}  // namespace cuda_budget
