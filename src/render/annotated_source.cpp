#include "render/annotated_source.hpp"

#include <algorithm>

#include "stored/spelling.hpp"

namespace cuda_budget {
namespace {

using LineIterator = std::vector<LineActivity>::const_iterator;

std::string touches_cell(const LineActivity& line) {
  Words parts;
  for (const LineActivity::Accesses& accesses : line.memory) {
    if (accesses.loads > 0) parts.push_back(counted(accesses.loads, accesses.space + " load"));
    if (accesses.stores > 0) parts.push_back(counted(accesses.stores, accesses.space + " store"));
    if (accesses.atomics > 0)
      parts.push_back(counted(accesses.atomics, accesses.space + " atomic"));
  }
  if (line.double_precision > 0) {
    parts.push_back(commas(line.double_precision) + " in double precision");
  }
  if (!line.constants.empty()) parts.push_back("reads " + join(line.constants, " and "));
  return join(parts, ", ");
}

Table source_table(LineIterator first, LineIterator end, std::size_t width) {
  constexpr auto number = Table::Kind::number;
  Table table{{{"live", number},
               {"fills", number},
               {"spills", number},
               {"stack", number},
               {"line", number},
               {"source", Table::Kind::name}},
              {}};
  const bool uses_stack = std::any_of(
      first, end, [](const LineActivity& line) { return line.spill_stores + line.stack > 0; });
  const std::size_t room = width - (uses_stack ? 40 : 25);
  const auto cell = [](Size amount) { return amount > 0 ? commas(amount) : ""; };
  for (auto line = first; line != end; ++line) {
    const Size at = line->at.line.value_or(0);
    if (line != first && std::prev(line)->at.line != at - 1)
      table.rows.push_back({"", "", "", "", "..."});
    const std::string indent(std::min<std::size_t>(line->indent, room / 2), ' ');
    table.rows.push_back(
        {cell(line->live), cell(line->registers), cell(line->spill_stores), cell(line->stack),
         std::to_string(at),
         line->text ? start_of(indent + replace_all(*line->text, "\t", " "), room) : ""});
  }
  return table;
}

}  // namespace

Sections annotated_source(const std::vector<LineActivity>& lines, std::size_t width) {
  Sections sections;
  Table touches{{{"line", Table::Kind::location}, {"touches"}}, {}};
  for (auto first = lines.begin(); first != lines.end();) {
    const auto end = std::find_if(first, lines.end(), [&](const LineActivity& line) {
      return line.at.file != first->at.file;
    });
    sections.push_back({"",
                        {to_text(Location{first->at.file, {}, first->at.generated}) + ":"},
                        source_table(first, end, width),
                        {}});
    first = end;
  }
  if (sections.empty()) return sections;
  sections.front().lines.insert(
      sections.front().lines.begin(),
      {"by source line. `live` is the most registers in use while the line runs.",
       "`fills` is how many of those at the peak the line has filled. Spills and stack are in "
       "bytes."});
  for (const LineActivity& line : lines) {
    if (const std::string text = touches_cell(line); !text.empty())
      touches.rows.push_back({to_text(line.at), text});
  }
  if (!touches.rows.empty())
    sections.push_back({"",
                        {"what each line touches, counted in instructions and not in executions:"},
                        touches,
                        {}});
  return sections;
}

}  // namespace cuda_budget
