#include "explain/quotes.hpp"

#include <algorithm>

#include "probe/causes.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// "ops::gemm<128> (new)" is declared as "gemm".
std::string declared_name(std::string_view name) {
  const std::string plain = replace_all(name, "(anonymous namespace)::", "");
  const std::string scoped = plain.substr(0, plain.find_first_of("<(["));
  return std::string(trim(scoped.substr(scoped.rfind(':') + 1)));
}

/// Messages put names in single quotes. An apostrophe follows a letter, and so opens none.
Words names_in(std::string_view message) {
  Words names;
  for (std::size_t i = 0; i < message.size(); ++i) {
    if (message[i] != '\'' || (i > 0 && message[i - 1] != ' ')) continue;
    const std::string_view rest = message.substr(i + 1);
    names.push_back(declared_name(rest.substr(0, rest.find('\''))));
  }
  return names;
}

Words names_in(const Finding& finding) {
  Words names = names_in(finding.headline);
  for (const Note& note : finding.notes) {
    if (note.at == finding.at) append(names, names_in(note.text));
  }
  for (const Words& row : finding.table.rows) {
    for (std::size_t i = 0; i < std::min(row.size(), finding.table.columns.size()); ++i) {
      if (finding.table.columns[i].kind == Table::Kind::name)
        names.push_back(declared_name(row[i]));
    }
  }
  return names;
}

std::optional<Quote> quote_at(const std::optional<Location>& place, const Words& names,
                              const LineReader& line_at) {
  const std::string line = (place && place->line ? line_at(*place) : std::nullopt).value_or("");
  if (line.empty()) return std::nullopt;
  const auto is_in_name = [&](std::size_t at) {
    return at < line.size() && is_name_char(line[at]);
  };
  for (const std::string& name : names) {
    for (auto at = line.find(name); at != std::string::npos && !name.empty();
         at = line.find(name, at + 1)) {
      if (!is_in_name(at - 1) && !is_in_name(at + name.size()))
        return Quote{line, at + 1, name.size()};
    }
  }
  return Quote{line, line.find_first_not_of(" \t") + 1, 0};
}

}  // namespace

void add_quotes(std::vector<Finding>& findings, const LineReader& line_at) {
  for (std::size_t i = 0; i < std::min(findings.size(), causes_with_details); ++i) {
    Finding& finding = findings[i];
    finding.quote = quote_at(finding.at, names_in(finding), line_at);
    for (Note& note : finding.notes) {
      Words names = names_in(note.text);
      append(names, names_in(finding.headline));
      note.quote = quote_at(note.at, names, line_at);
    }
  }
}

}  // namespace cuda_budget
