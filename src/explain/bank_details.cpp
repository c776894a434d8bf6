#include "explain/bank_details.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "compare/diff.hpp"
#include "explain/baseline_findings.hpp"
#include "explain/changes.hpp"
#include "figures/bank_layout.hpp"
#include "names/names.hpp"
#include "probe/causes.hpp"
#include "stored/spelling.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

std::string share_text(Size bytes, Size total) {
  const double share =
      total == 0 ? 0 : 100.0 * static_cast<double>(bytes) / static_cast<double>(total);
  if (bytes > 0 && share < 0.5) return "<1%";
  return bytes < total && share >= 99.5 ? ">99%" : percent(std::round(share));
}

std::string symbol_cell(const SymbolGroup& group, const SymbolChange* change) {
  Words marks;
  const auto dead = static_cast<Size>(std::ranges::count_if(group.copies, &Symbol::dead));
  if (group.copies.size() > 1) {
    marks.push_back(formatted("{} x {}", commas(group.copies.size()), commas(group.first().bytes)));
  }
  if (dead > 0) marks.push_back(formatted("{} dead", commas(dead)));
  if (group.first().origin.toolkit) marks.emplace_back("toolkit");
  if (group.unread()) marks.emplace_back("unread");
  if (change != nullptr && change->change != Change::more_copies) {
    marks.push_back(describe(*change));
  }
  const std::string name = shortened(group.first().name);
  return marks.empty() ? name : formatted("{} ({})", name, join(marks, ", "));
}

/// Leaves out a folder that only repeats the library's name.
std::string source_in_library(const Origin& origin) {
  const std::string source = to_text(origin.source);
  const std::string folder = origin.library.value_or("") + "/";
  return source.starts_with(folder) && folder != "/" ? source.substr(folder.size()) : source;
}

std::string origins_cell(const SymbolGroup& group, const SymbolChange* change) {
  constexpr std::size_t most = 3;
  const auto is_new = [&](const Symbol* copy) {
    return change != nullptr && change->change == Change::more_copies &&
           is_among(portable_source(copy->origin), change->new_sources);
  };
  std::vector<const Symbol*> copies = group.copies;
  if (copies.size() > most) std::stable_partition(copies.begin(), copies.end(), is_new);
  Words names;
  std::optional<std::string> library;
  for (const Symbol* copy : copies) {
    const bool same_library =
        copy->origin.library && copy->origin.library == library && copy->origin.source;
    names.push_back(
        (same_library ? source_in_library(copy->origin) : describe_origin(copy->origin)) +
        (is_new(copy) ? " (new)" : ""));
    library = copy->origin.library;
  }
  return list_some(names, most);
}

}  // namespace

std::string describe_origin(const Origin& origin) {
  if (!origin.source) return to_text(origin.object);
  if (origin.library) return formatted("{}: {}", *origin.library, source_in_library(origin));
  return origin.object.member ? to_text(origin.object) : to_text(*origin.source);
}

Table bank_table(const Report& report, const Module& module, Resource resource, std::size_t most) {
  using Kind = Table::Kind;
  Table table{{{"bytes", Kind::number},
               {"share", Kind::number},
               {"symbol", Table::Kind::name},
               {"declared at", Kind::location},
               {"brought in by"}},
              {}};
  const Bank& bank = bank_of(module, resource);
  const Size total = bank.used.value_or(0);
  const ModuleChange* changes = change_of(report.history, module);
  Size other_bytes = total - bank.padding - bank.unattributed;
  std::size_t others = bank.symbols.size();
  for (const SymbolGroup& group : shown_groups(module, resource, changes, most)) {
    const SymbolChange* change = growth_of(changes, resource, group.first().name, group.copies);
    table.rows.push_back({commas(group.bytes), share_text(group.bytes, total),
                          symbol_cell(group, change), to_text(group.declared_at()),
                          origins_cell(group, change)});
    other_bytes -= group.bytes;
    others -= group.copies.size();
  }
  const auto add_remainder = [&](Size bytes, const std::string& label) {
    if (bytes > 0) table.rows.push_back({commas(bytes), share_text(bytes, total), label, "", ""});
  };
  add_remainder(other_bytes, formatted("({})", counted(others, "other symbol")));
  add_remainder(bank.padding, "(alignment padding)");
  add_remainder(bank.unattributed, "(unattributed)");
  table.rows.push_back({commas(total), "total", "", "", ""});
  return table;
}

std::optional<Location> leading_symbol_place(const Report& report, const Module& module,
                                             Resource resource) {
  if (const auto change = bank_change_note(report, module, resource)) return change->at;
  const std::vector<SymbolGroup> largest = shown_groups(module, resource, nullptr, 1);
  if (largest.empty()) return std::nullopt;
  const std::optional<Location>& include = largest.front().first().included_at;
  return include ? include : largest.front().declared_at();
}

std::vector<Note> bank_notes(const Report& report, const Module& module, Resource resource) {
  constexpr std::size_t most_advice = 3;
  const Bank& bank = bank_of(module, resource);
  std::vector<Note> notes;
  std::set<std::string> advised;
  bool told_to_move = false;
  for (const Advice& advice : bank.advice) {
    // Moving data is the last resort, so it is told once, and for a symbol that has nothing better.
    if (notes.size() == most_advice) break;
    const bool last_resort = advice.kind == AdviceKind::move_to_global;
    if (last_resort && (told_to_move || advised.contains(advice.subject))) continue;
    advised.insert(advice.subject);
    notes.push_back({advice.at, advice.text});
    told_to_move |= last_resort;
  }
  if (const auto change = bank_change_note(report, module, resource))
    notes.insert(notes.begin(), *change);
  for (const SymbolGroup& group :
       shown_groups(module, resource, change_of(report.history, module), rows_shown)) {
    const Symbol& symbol = group.first();
    if (!symbol.included_header) continue;
    notes.push_back(
        {symbol.included_at,
         formatted("'{}' is the toolkit's. It comes with <{}>, in every file that includes that.",
                   symbol.name, *symbol.included_header)});
    break;
  }
  if (bank.compacted && bank.inputs && bank.inputs->pieces.size() > bank.symbols.size()) {
    notes.push_back({{},
                     "the inputs pass 64 KiB, so nvlink packs them anew. Symbols that it drops are "
                     "not counted."});
  }
  return notes;
}

}  // namespace cuda_budget
