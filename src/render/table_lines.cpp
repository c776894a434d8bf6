#include "render/table_lines.hpp"

#include <algorithm>

#include "names/brackets.hpp"
#include "render/kernel_table.hpp"
#include "render/short_paths.hpp"
#include "stored/spelling.hpp"

namespace cuda_budget {
namespace {

std::size_t letters_in(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(
      text, [](char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80; }));
}

/// Goes on under the last column, after a comma or semicolon that is in no name's brackets.
std::string wrapped(std::string line, std::size_t last_column) {
  constexpr std::size_t least_room = 24;
  if (letters_in(line) <= screen_width || last_column + least_room > screen_width) return line;
  std::size_t end = 0;
  const std::string top = line.substr(0, last_column) + top_level_of(line.substr(last_column));
  for (std::size_t i = last_column; i + 1 < top.size() && (i < screen_width || end == 0); ++i) {
    if ((top[i] == ',' || top[i] == ';') && top[i + 1] == ' ') end = i + 1;
  }
  if (end == 0) return line;
  return line.substr(0, end) + "\n" +
         wrapped(std::string(last_column, ' ') + line.substr(end + 1), last_column);
}

struct TableLines {
  Words lines;
  std::size_t last_column = 0;  ///< Where the last column starts.

  [[nodiscard]] bool fits() const {
    const std::string text = join(lines, "\n");
    return std::ranges::all_of(
        split(text, '\n'), [](std::string_view line) { return letters_in(line) <= screen_width; });
  }
};

TableLines lines_of(const Table& table, const TextStyle& style) {
  std::size_t last_column = 0;
  std::vector<std::string> lines(table.rows.size() + 1, "  ");
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const Table::Kind kind = table.columns[column].kind;
    Words cells{table.columns[column].title};
    for (const Words& row : table.rows) {
      const std::string cell = column < row.size() ? row[column] : "";
      cells.push_back(printable(kind == Table::Kind::location && !cell.empty()
                                    ? jumpable(parse_location(cell), style)
                                    : cell));
    }
    if (std::all_of(cells.begin() + 1, cells.end(),
                    [](const std::string& cell) { return cell.empty(); })) {
      continue;
    }
    last_column = letters_in(lines.front());
    std::size_t width = 0;
    for (const std::string& cell : cells) width = std::max(width, letters_in(cell));
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string gap(width - letters_in(cells[i]), ' ');
      lines[i] += (kind == Table::Kind::number ? gap + cells[i] : cells[i] + gap) + "  ";
    }
  }
  for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  return {std::move(lines), last_column};
}

/// Files are shown by their full paths only where there is room.
TableLines narrowed_lines(const Table& table, const TextStyle& style) {
  TableLines shown = lines_of(table, style);
  const TextStyle as_stored{{}, false, style.visual_studio};
  if (!shown.fits()) shown = lines_of(table, as_stored);
  for (const std::size_t folders : {4U, 2U, 1U}) {
    const auto shorter = shown.fits() ? std::nullopt : with_short_paths(table, folders);
    if (shorter) shown = lines_of(*shorter, as_stored);
  }
  for (std::string& line : shown.lines) line = wrapped(std::move(line), shown.last_column);
  return shown;
}

/// Puts each cell of the last column, after its title, in a row of its own under the cell before
/// it.
std::optional<Table> with_last_column_below(const Table& table) {
  const std::size_t count = table.columns.size();
  const auto is_text = [&](std::size_t i) {
    return table.columns[i].kind == Table::Kind::text || table.columns[i].kind == Table::Kind::name;
  };
  if (count < 3 || !is_text(count - 2) || !is_text(count - 1)) return std::nullopt;
  Table result{{table.columns.begin(), table.columns.end() - 1}, {}};
  for (const Words& row : table.rows) {
    result.rows.push_back(row);
    result.rows.back().resize(count - 1);
    if (row.size() == count && !row.back().empty()) {
      result.rows.emplace_back(count - 1).back() =
          "  " + table.columns.back().title + ": " + row.back();
    }
  }
  return result;
}

}  // namespace

Words table_lines(const Table& table, const TextStyle& style) {
  TableLines shown = narrowed_lines(table, style);
  if (const auto taller = shown.fits() ? std::nullopt : with_last_column_below(table)) {
    if (TableLines other = narrowed_lines(*taller, style); other.fits()) shown = std::move(other);
  }
  return std::move(shown.lines);
}

}  // namespace cuda_budget
