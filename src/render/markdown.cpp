#include "render/markdown.hpp"

#include <algorithm>

#include "render/text.hpp"
#include "stored/json.hpp"

namespace cuda_budget {
namespace {

/// Entities, unlike backslashes, mean the same inside tables and to every Markdown dialect.
std::string escaped(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const auto is_letter = [&](std::size_t at) {
      return at < text.size() && is_name_char(text[at]) && text[at] != '_';
    };
    const bool inside_word = c == '_' && i > 0 && is_letter(i - 1) && is_letter(i + 1);
    if (static_cast<unsigned char>(c) < 0x20) {
      result += ' ';
    } else if (c == '<' || c == '>' || c == '&') {
      result += c == '&' ? "&amp;" : formatted("&{}t;", c == '<' ? 'l' : 'g');
    } else if (contains("\\`*_[]|~#@$!", std::string_view(&c, 1)) && !inside_word) {
      result += formatted("&#{};", static_cast<int>(c));
    } else {
      result += c;
    }
  }
  return result;
}

/// Nothing in a code span is markup, except for the bar that ends a table's cell.
std::string code_span(std::string_view name, bool in_table) {
  std::string text = printable(replace_all(name, "\n", " "));
  if (in_table) text = replace_all(text, "|", "\\|");
  std::string fence = "`";
  while (contains(text, fence)) fence += '`';
  return formatted("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", text);
}

/// Messages put names in single quotes. An apostrophe follows a letter, and so opens none.
std::string prose(std::string_view text) {
  if (text.starts_with('\'')) return prose(formatted(" {}", text)).substr(1);
  std::string result;
  for (auto open = text.find(" '"); open != std::string_view::npos; open = text.find(" '")) {
    const auto close = text.find('\'', open + 3);
    if (close == std::string_view::npos) break;
    result += escaped(text.substr(0, open + 1)) +
              code_span(text.substr(open + 2, close - open - 2), false);
    text.remove_prefix(close + 1);
  }
  return result + escaped(text);
}

/// The lines that an edit removes and adds are code, and each keeps a line of its own.
std::string note_markdown(std::string_view note) {
  std::string text;
  bool after_code = false;
  for (const std::string_view line : split(note, '\n')) {
    const bool is_code = is_line_of_edit(line);
    if (!text.empty()) text += is_code || after_code ? "  \n  " : " ";
    text += is_code ? code_span(line, false) : prose(line);
    after_code = is_code;
  }
  return text;
}

std::string table_markdown(const Table& table) {
  if (table.rows.empty()) return {};
  std::string head = "|";
  std::string rule = "|";
  for (const Table::Column& column : table.columns) {
    head += " " + escaped(column.title) + " |";
    rule += column.kind == Table::Kind::number ? " ---: |" : " --- |";
  }
  std::string text = head + "\n" + rule + "\n";
  for (const Words& row : table.rows) {
    text += "|";
    for (std::size_t i = 0; i < row.size(); ++i) {
      const bool is_name = i < table.columns.size() && table.columns[i].kind == Table::Kind::name &&
                           !trim(row[i]).empty();
      text += " " + (is_name ? code_span(trim(row[i]), true) : escaped(row[i])) + " |";
    }
    text += "\n";
  }
  return text + "\n";
}

}  // namespace

std::string sections_markdown(const Sections& sections) {
  std::string text;
  for (const Section& section : sections) {
    if (!section.title.empty()) text += "### " + prose(section.title) + "\n\n";
    for (const std::string& line : section.lines) text += prose(line) + "\n\n";
    text += table_markdown(section.table);
    for (const Note& note : section.notes) {
      const bool is_quoted =
          note.quote && std::ranges::none_of(split(note.text, '\n'), is_line_of_edit);
      text += formatted("- {}: {}{}\n", escaped(note.at ? to_text(*note.at) : "note"),
                        note_markdown(note.text),
                        is_quoted ? "  \n  " + code_span(trim(note.quote->text), false) : "");
    }
    if (!section.notes.empty()) text += "\n";
  }
  return text;
}

std::string fitted_markdown(std::string text) {
  // This leaves room for a few lines that the CI job adds.
  constexpr std::size_t most_bytes = 64'000;
  if (text.size() <= most_bytes) return text;
  const std::size_t kept = text.rfind('\n', most_bytes) + 1;
  const std::size_t cut = text.size() - kept;
  text.resize(kept);
  return text + formatted(
                    "\nThe last {} are left out, to fit in a comment. The text, JSON and HTML "
                    "formats have them.\n",
                    counted(cut, "byte"));
}

std::string findings_markdown(const Report& report, std::size_t most, const Repository& repository,
                              const Words& inputs) {
  Sections sections;
  for (const Finding& finding : with_paths_in_advice(report.findings, inputs)) {
    if (sections.size() == most) {
      sections.push_back(
          {"", {"And " + counted(report.findings.size() - most, "more finding") + "."}, {}, {}});
      break;
    }
    Section section{formatted("{}: {}", name_of(finding.severity), tagged_headline(finding)),
                    {},
                    finding.table,
                    notes_with_rule(finding)};
    for (const auto line : split(finding.summary, '\n')) {
      if (!line.empty()) section.lines.emplace_back(line);
    }
    if (finding.at) section.notes.push_back({finding.at, "reported here.", finding.quote});
    sections.push_back(std::move(section));
  }
  return formatted("## CudaBudget: {}: {}\n\n{}", escaped(report.target), name_of(report.verdict),
                   sections_markdown(relocated(std::move(sections), repository)));
}

}  // namespace cuda_budget
