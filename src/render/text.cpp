#include "render/text.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "os/command.hpp"
#include "render/baseline_line.hpp"
#include "render/quote_text.hpp"
#include "render/table_lines.hpp"
#include "stored/json.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

std::string indented(std::string_view text) {
  std::string result;
  for (const auto line : split(text, '\n')) {
    if (!line.empty()) result += "  " + printable(line) + "\n";
  }
  return result;
}

std::string table_text(const Table& table, const TextStyle& style) {
  if (table.rows.empty()) return {};
  Words lines = table_lines(table, style);
  lines.front() = painted(lines.front(), "2", style);
  return join(lines, "\n") + "\n";
}

std::string place_text(const std::optional<Location>& at, const std::optional<Quote>& quote,
                       const TextStyle& style) {
  return at ? painted(printable(jumpable(*at, style, quote)) + ":", "1", style) + " " : "";
}

/// `quoted` has the lines that the reader has seen already.
std::string notes_text(const std::vector<Note>& notes, const TextStyle& style,
                       std::set<std::optional<Location>> quoted = {}) {
  std::string text;
  for (const Note& note : notes) {
    const std::vector<std::string_view> lines = split(note.text, '\n');
    text += place_text(note.at, note.quote, style) + painted("note:", "1;36", style) + " " +
            printable(lines.front()) + "\n";
    const bool is_quoted =
        note.quote && std::ranges::none_of(lines, is_line_of_edit) && quoted.insert(note.at).second;
    if (is_quoted)
      text += quote_text(note.at.value_or(Location{}), note.quote.value_or(Quote{}), style);
    for (const std::string_view line : std::span(lines).subspan(1)) {
      if (line.starts_with("+ ") || line.starts_with("- ")) {
        text += "  " + painted(printable(line), line.front() == '+' ? "32" : "31", style) + "\n";
      } else {
        text += indented(line);
      }
    }
  }
  return text;
}

std::string headline_text(const Finding& finding, const TextStyle& style) {
  return formatted("{}{} {}\n",
                   finding.at ? place_text(finding.at, finding.quote, style) : "cuda-budget: ",
                   painted(std::string(name_of(finding.severity)) + ":",
                           finding.severity == Severity::error ? "1;31" : "1;35", style),
                   painted(printable(tagged_headline(finding)), "1", style));
}

std::string details_text(const Finding& finding, const TextStyle& style) {
  const std::string table = table_text(finding.table, style);
  return (finding.at && finding.quote ? quote_text(*finding.at, *finding.quote, style) : "") +
         indented(finding.summary) + (table.empty() ? "" : "\n" + table + "\n") +
         notes_text(notes_with_rule(finding), style, {finding.at});
}

std::string how_to_see_the_rest(std::size_t cut, std::size_t hidden, const TextStyle& style) {
  if (cut + hidden == 0) return {};
  Words parts;
  if (cut > 0) parts.push_back("the details of " + counted(cut, "finding") + " above");
  if (hidden > 0) parts.push_back(counted(hidden, "more finding") + " of these kinds");
  return notes_text({{{}, formatted("to see {}, {}.", join(parts, ", and "), style.way_to_all)}},
                    style);
}

const Gauge* fullest_gauge(const Report& report, Resource resource) {
  const Gauge* fullest = nullptr;
  const auto rank = [](const Gauge& gauge) {
    return std::pair(gauge.limit.has_value(),
                     gauge.used.value_or(0) / std::max(gauge.limit.value_or(1), 1.0));
  };
  for (const Module& module : report.modules) {
    for (const Gauge& gauge : module.gauges) {
      if (gauge.resource == resource && gauge.used &&
          (fullest == nullptr || rank(gauge) > rank(*fullest))) {
        fullest = &gauge;
      }
    }
  }
  return fullest;
}

}  // namespace

std::string painted(const std::string& text, std::string_view code, const TextStyle& style) {
  return style.colour ? formatted("\033[{}m{}\033[0m", code, text) : text;
}

std::string jumpable(const Location& location, const TextStyle& style,
                     const std::optional<Quote>& quote) {
  const Location shown = style.locate ? style.locate(location) : location;
  const std::string column =
      quote && shown.line ? formatted("{}{}", style.visual_studio ? ',' : ':', quote->column) : "";
  if (!style.visual_studio) return to_text(shown) + column;
  const std::string file =
      replace_all(to_text(Location{shown.file, {}, shown.generated}), "/", "\\");
  return shown.line ? formatted("{}({}{})", file, *shown.line, column) : file;
}

bool is_line_of_edit(std::string_view line) {
  return line.starts_with("+ ") || line.starts_with("- ") || line.starts_with("| ");
}

std::string as_arguments(const Words& paths) {
  const auto is_plain = [](char c) {
    return is_name_char(c) ? c != '$' : contains("/.-+:", {&c, 1});
  };
  Words words;
  for (const std::string& path : paths)
    words.push_back(std::ranges::all_of(path, is_plain) ? path : shell_word(path));
  return join(words, " ");
}

std::vector<Finding> with_paths_in_advice(std::vector<Finding> findings, const Words& paths) {
  constexpr std::size_t most_paths = 4;
  const std::string arguments =
      paths.empty() || paths.size() > most_paths ? "PATH..." : as_arguments(paths);
  for (Finding& finding : findings) {
    for (Note& note : finding.notes)
      note.text = replace_all(note.text, " BUILD_FOLDER", " " + arguments);
  }
  return findings;
}

std::vector<Note> notes_with_rule(const Finding& finding) {
  std::vector<Note> notes = finding.notes;
  if (finding.rule && finding.rule != finding.at)
    notes.push_back({finding.rule, "the rule is here."});
  return notes;
}

std::string tagged_headline(const Finding& finding) {
  if (!finding.resource) return finding.headline;
  return formatted("{} [{}{}{}]", finding.headline, info(*finding.resource).keyword,
                   finding.archs.empty() ? "" : ", ", join(finding.archs, " "));
}

std::string findings_text(const std::vector<Finding>& findings, const TextStyle& style,
                          std::size_t in_full) {
  constexpr std::size_t most_headlines = 5;
  const std::size_t most_lines = in_full * 16;  // Three findings fit one screen.
  std::string text;
  std::size_t detailed = 0;
  std::size_t cut = 0;
  std::size_t hidden = 0;
  std::set<std::pair<std::optional<Resource>, Severity>> kinds;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    // Past the first few, only a kind of violation that has not been told of gets a line.
    const bool is_new_kind = kinds.insert({findings[i].resource, findings[i].severity}).second;
    if (i >= detailed + most_headlines && !is_new_kind) {
      ++hidden;
      continue;
    }
    const std::string details =
        i == detailed && i < in_full ? details_text(findings[i], style) : "";
    if (i > 0 && i == detailed && !findings[i - 1].summary.empty()) text += "\n";
    text += headline_text(findings[i], style);
    const auto lines = static_cast<std::size_t>(std::ranges::count(text, '\n') +
                                                std::ranges::count(details, '\n'));
    if (i == detailed && i < in_full && (i == 0 || lines <= most_lines)) {
      text += details;
      ++detailed;
    } else if (!findings[i].summary.empty() || !findings[i].notes.empty()) {
      ++cut;
    }
  }
  return text + how_to_see_the_rest(cut, hidden, style);
}

std::string sections_text(const Sections& sections, const TextStyle& style) {
  Words blocks;
  for (const Section& section : sections) {
    const std::string title =
        section.title.empty() ? "" : painted(printable(section.title), "1", style) + "\n";
    blocks.push_back(title + indented(join(section.lines, "\n")) +
                     table_text(section.table, style) + notes_text(section.notes, style));
  }
  return join(blocks, "\n");
}

std::string launches_read_text(const LaunchCount& count) {
  return formatted("{} of {} {} read", commas(count.read), commas(count.found),
                   count.found == 1 ? "launch" : "launches");
}

std::string main_figures(const Report& report) {
  Words parts;
  for (const ResourceInfo& row : resources()) {
    const Resource resource = row.id;
    const Gauge* gauge = row.in_passing_line ? fullest_gauge(report, resource) : nullptr;
    if (gauge == nullptr) continue;
    const double limit =
        gauge->limit.value_or(static_cast<double>(gauge->hardware_limit.value_or(0)));
    parts.push_back(formatted("{} {} of {}", info(resource).noun,
                              amount_text(resource, gauge->used.value_or(0)),
                              amount_text(resource, limit)));
  }
  for (const Gauge& gauge : report.gauges) {
    parts.push_back(formatted("{} {} of {}", info(gauge.resource).noun,
                              amount_text(gauge.resource, gauge.used.value_or(0)),
                              amount_text(gauge.resource, gauge.limit.value_or(0))));
  }
  const bool limits_launches = std::ranges::any_of(report.modules, [](const Module& module) {
    const auto gauge = std::ranges::find(module.gauges, Resource::launch_errors, &Gauge::resource);
    return gauge != module.gauges.end() && gauge->limit;
  });
  if (report.launches && limits_launches) parts.push_back(launches_read_text(*report.launches));
  for (const Arch& gpu : report.runs_from_ptx)
    parts.push_back(gpu.name() + " runs PTX that the driver must compile at start-up");
  if (report.verdict != Verdict::fail && report.history &&
      report.history->before.kind == Reference::Kind::baseline) {
    append(parts, baseline_remarks(*report.history));
  }
  return join(parts, "; ");
}

std::string summary_line(const Report& report) {
  const std::string figures = main_figures(report);
  return printable(formatted("cuda-budget: {}: ok{}{}", report.target, figures.empty() ? "" : "; ",
                             figures)) +
         "\n";
}

}  // namespace cuda_budget
