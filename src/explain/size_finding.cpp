#include "explain/size_finding.hpp"

#include <algorithm>
#include <cmath>

#include "explain/changes.hpp"
#include "names/names.hpp"
#include "stored/enum_names.hpp"
#include "stored/spelling.hpp"

namespace cuda_budget {
namespace {

constexpr std::size_t size_rows_shown = 5;
constexpr std::size_t size_names_shown = 4;
constexpr std::size_t savings_shown = 3;
constexpr std::size_t size_name_width = 56;

std::string rounded_share(Size part, Size whole) {
  return percent(
      std::round(100 * static_cast<double>(part) / static_cast<double>(std::max<Size>(whole, 1))));
}

const SizeDiff* size_history_of(const Report& report) {
  return report.history && report.history->size ? &*report.history->size : nullptr;
}

/// Returns the row that best explains the growth. Every view adds up to it, so a row that is new
/// or alone in its view says more than the largest does.
const SizeChange* cause_of_growth(const SizeDiff& diff) {
  const double growth = static_cast<double>(diff.after) - static_cast<double>(diff.before);
  const auto first = [&](auto is_wanted) -> const SizeChange* {
    const auto found = std::ranges::find_if(diff.rows, [&](const SizeChange& row) {
      return growth > 0 && row.growth() * 2 >= growth && is_wanted(row);
    });
    return found == diff.rows.end() ? nullptr : &*found;
  };
  for (const SizeChange* cause :
       {first([](const SizeChange& row) { return row.view == SizeView::arch && !row.before; }),
        first([](const SizeChange& row) {
          return row.view == SizeView::kind && row.name == name_of(ByteKind::debug);
        }),
        first([](const SizeChange& row) { return row.view == SizeView::kernel; }),
        first([](const SizeChange& row) { return row.view == SizeView::file; })}) {
    if (cause != nullptr) return cause;
  }
  return nullptr;
}

std::string growth_text(const SizeChange& row) {
  const std::string bytes = counted(static_cast<Size>(row.growth()), "byte");
  const std::string name =
      row.view == SizeView::kernel ? "'" + shortened(row.name, size_name_width) + "'" : row.name;
  return row.before ? formatted("{} grew by {}", name, bytes)
                    : formatted("{} is new, with {}", name, bytes);
}

std::string size_margin_text(const Violation& violation) {
  const auto used = static_cast<Size>(violation.used.value_or(0));
  const auto limit = static_cast<Size>(violation.limit.value_or(0));
  if (violation.breach == Breach::near) {
    return formatted("at {}% of its budget", used * 100 / std::max<Size>(limit, 1));
  }
  return formatted(
      "{} over {}",
      counted(used - static_cast<Size>(violation.baseline.value_or(violation.limit.value_or(0))),
              "byte"),
      violation.baseline ? "the baseline" : "budget");
}

/// Gives "by architecture: sm_80 1,000; sm_90 900", and sums the rest.
std::string view_line(std::string_view title, const std::vector<SizeRow>& rows) {
  Words parts;
  Bytes rest;
  for (const SizeRow& row : rows) {
    if (parts.size() < size_names_shown) {
      parts.push_back(shortened(row.name, size_name_width) + " " + stored_text(row.bytes));
    } else {
      rest += row.bytes;
    }
  }
  if (rows.size() > size_names_shown) parts.push_back("others " + stored_text(rest));
  return formatted("by {}: {}", title, join(parts, "; "));
}

Table growth_table(const SizeDiff& diff) {
  constexpr auto number = Table::Kind::number;
  Table table{{{"grew by", number}, {"now", number}, {"by"}, {"name", Table::Kind::name}}, {}};
  for (const SizeView view : {SizeView::kernel, SizeView::file, SizeView::arch}) {
    std::size_t room = view == SizeView::kernel ? 3 : 2;
    for (const SizeChange& row : diff.rows) {
      if (row.view != view || row.growth() <= 0 || room == 0) continue;
      --room;
      table.rows.push_back({signed_difference(row.before.value_or(0), row.after.value_or(0)),
                            commas(row.after.value_or(0)), std::string(name_of(view)),
                            shortened(row.name, size_name_width) + (row.before ? "" : " (new)")});
    }
  }
  return table;
}

Table largest_table(const DeviceSize& size) {
  constexpr auto number = Table::Kind::number;
  Table table{
      {{"stored", number}, {"share", number}, {"kernel, function or data", Table::Kind::name}}, {}};
  const auto add = [&](const Bytes& bytes, std::string name) {
    table.rows.push_back(
        {stored_text(bytes), rounded_share(bytes.stored, size.total.stored), std::move(name)});
  };
  Bytes rest;
  for (std::size_t i = 0; i < size.by_kernel.size(); ++i) {
    const SizeRow& row = size.by_kernel[i];
    if (i >= size_rows_shown) {
      rest += row.bytes;
      continue;
    }
    const auto only = std::ranges::find(size.symbols, i, &SizeSymbol::row);
    add(row.bytes, row.count == 1 && only != size.symbols.end()
                       ? shortened(only->name, size_name_width)
                       : shortened(row.name, size_name_width) +
                             (row.count > 1 ? " (" + counted(row.count, "instance") + ")" : ""));
  }
  if (size.by_kernel.size() > size_rows_shown) {
    add(rest, "(" + counted(size.by_kernel.size() - size_rows_shown, "other") + ")");
  }
  if (!table.rows.empty()) add(size.total, "total");
  return table;
}

std::vector<Note> saving_notes(const DeviceSize& size) {
  std::vector<Note> notes;
  if (!size.copies.empty()) {
    const CopiedSymbol& largest = size.copies.front();
    const std::string others =
        size.copies.size() == 1
            ? ""
            : formatted(" In all, {} have copies.", counted(size.copies.size(), "symbol"));
    notes.push_back(
        {{},
         formatted("'{}' is compiled into {}: {}.{}", shortened(largest.name, size_name_width),
                   counted(largest.count, "file"), list_some(largest.files, 3), others)});
  }
  std::size_t room = savings_shown;
  // The stronger compression saves little more and has a price, so the usual one stands for both.
  const bool has_usual =
      std::ranges::find(size.savings, SavingKind::compress, &Saving::kind) != size.savings.end();
  for (const Saving& saving : size.savings) {
    if (room == 0 || (saving.kind == SavingKind::compress_harder && (has_usual || !saving.saves)))
      continue;
    --room;
    notes.push_back({{},
                     formatted("{}: {}.\n{}", saving.change, saving_text(saving, size.total.stored),
                               saving.cost)});
  }
  return notes;
}

void add_breakdown(const Report& report, const DeviceSize& size, Finding& finding) {
  const SizeDiff* history = size_history_of(report);
  if (history != nullptr && history->after > history->before)
    finding.table = growth_table(*history);
  if (finding.table.rows.empty()) finding.table = largest_table(size);
  finding.summary += "\n" + view_line("architecture", size.by_arch);
  if (!size.by_file.empty()) finding.summary += "\n" + view_line("file", size.by_file);
  if (std::ranges::any_of(size.by_kernel, [](const SizeRow& row) { return row.bytes.estimated; })) {
    finding.summary +=
        "\nA part of a compressed image is given its share of that image, which is an estimate.";
  }
}

}  // namespace

std::string stored_text(const Bytes& bytes) {
  return (bytes.estimated ? "~" : "") + commas(bytes.stored);
}

std::string saving_text(const Saving& saving, Size total) {
  if (!saving.saves) {
    return saving.kind == SavingKind::drop_debug
               ? "not tried, as that takes the commands of a build and the time to run them"
               : "not tried, as it is slow; `cuda-budget size --exact` tries it";
  }
  const char* how = "";
  if (saving.basis == SavingBasis::compressed) how = ", by compressing";
  if (saving.basis == SavingBasis::compiled) how = ", by compiling";
  if (saving.basis == SavingBasis::sampled) how = ", by a sample";
  if (saving.basis == SavingBasis::estimated) how = ", by an estimate that was not tried";
  return formatted("saves {}{} ({}){}", saving.basis == SavingBasis::counted ? "" : "about ",
                   counted(*saving.saves, "byte"), rounded_share(*saving.saves, total), how);
}

void word_size_violation(const Report& report, const Violation& violation, bool detailed,
                         Finding& finding) {
  for (const Arch& arch : violation.summed_archs) finding.archs.push_back(arch.name());
  const SizeDiff* history = size_history_of(report);
  // The history is of all architectures, so it does not explain a limit on some of them.
  const bool is_of_all = violation.summed_archs.empty();
  const SizeChange* cause = history != nullptr && is_of_all ? cause_of_growth(*history) : nullptr;
  finding.headline =
      formatted("{}device code is {}", cause != nullptr ? growth_text(*cause) + ", and " : "",
                size_margin_text(violation));
  Words figures{amount_text(Resource::fatbin, violation.used.value_or(0)) + " stored"};
  if (violation.baseline)
    figures.push_back("baseline " + amount_text(Resource::fatbin, *violation.baseline));
  if (violation.limit != violation.baseline) {
    figures.push_back((violation.baseline ? "tolerated " : "budget ") +
                      amount_text(Resource::fatbin, violation.limit.value_or(0)));
  }
  if (history != nullptr && report.history && is_of_all && !violation.baseline) {
    figures.push_back(
        formatted("{} since the {}", signed_difference(history->before, history->after),
                  to_text(history->since_last_pass ? Reference{Reference::Kind::last_pass}
                                                   : report.history->before)));
  }
  finding.summary = join(figures, "; ");
  if (!report.size || !detailed) return;
  if (!is_of_all) finding.summary += "\nWhat follows is of all architectures.";
  add_breakdown(report, *report.size, finding);
  finding.notes = saving_notes(*report.size);
}

std::optional<Finding> out_of_reach_finding(const Report& report) {
  if (!report.size || !report.size->of_failed_link) return std::nullopt;
  constexpr Size reach = Size{1} << 31U;
  const DeviceSize& size = *report.size;
  const bool weighs = size.total.stored >= reach / 100;
  Finding finding;
  finding.at = report.declared_at;
  finding.headline = formatted(
      "{}: the host link failed on an address that is out of reach, and holds {} of device code",
      report.target, counted(size.total.stored, "byte"));
  finding.summary = formatted(
      "A 32-bit relocation reaches 2 GiB, and fatbins lie among the host's code and data. These "
      "take {} of that.",
      weighs ? rounded_share(size.total.stored, reach) : "under 1%");
  if (!weighs) {
    finding.summary += "\n" + view_line("architecture", size.by_arch);
    finding.notes.push_back(
        {{},
         "so little device code does not explain it. Look for large host arrays, and for "
         "options or a linker script that place sections far apart."});
    return finding;
  }
  add_breakdown(report, size, finding);
  finding.summary += "\n" + view_line("library", size.by_library);
  finding.notes = saving_notes(size);
  finding.notes.push_back(
      {{}, "device code that is moved to a shared library of its own no longer counts here."});
  return finding;
}

}  // namespace cuda_budget
