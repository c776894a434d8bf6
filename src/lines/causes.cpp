#include "lines/causes.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace cuda_budget {
namespace {

using VariableKey = std::pair<std::optional<Location>, std::optional<std::string>>;

/// A few registers are no cause by themselves. And a single number fills many only if unrolling has
/// made copies of it, so otherwise they were steps on the way to it.
void drop_minor_variables(std::vector<WhereRow>& rows, Size word) {
  constexpr Size fewest_registers = 4;
  std::map<VariableKey, Size> totals;
  std::set<VariableKey> multiplied;
  for (const WhereRow& row : rows) {
    totals[{row.declared_at, row.variable}] += row.amount;
    if (row.unrolled) multiplied.emplace(row.declared_at, row.variable);
  }
  for (WhereRow& row : rows) {
    const VariableKey key{row.declared_at, row.variable};
    // Unrolling is what lets an array live in registers, and makes it no larger.
    if (!row.extents.empty()) row.unrolled = false;
    if (row.kind != RowKind::values ||
        (totals[key] >= fewest_registers * word && (!row.is_scalar || multiplied.contains(key))))
      continue;
    row.variable.reset();
    row.declared_at.reset();
    row.extents.clear();
  }
}

/// Returns the functions that are the kernel in all but name: nearly all rows lie in them, and no
/// loop calls them.
std::set<std::string> whole_bodies(const std::vector<WhereRow>& rows,
                                   const VariableFinder& source) {
  std::map<std::string, Size> amounts;
  Size placed = 0;
  for (const WhereRow& row : rows) {
    placed += row.at.empty() ? 0 : row.amount;
    for (std::size_t i = 0; i < row.functions.size(); ++i) {
      if (i + 1 == row.at.size() || source.loops_around(row.at[i + 1]).empty())
        amounts[row.functions[i]] += row.amount;
    }
  }
  std::set<std::string> bodies{""};
  for (const auto& [function, amount] : amounts) {
    if (4 * amount >= 3 * placed) bodies.insert(function);
  }
  return bodies;
}

/// What a row says must hold for most of its amount. `row` is no larger than the first that was
/// joined.
void join_into(WhereRow& cause, const WhereRow& row) {
  cause.amount += row.amount;
  if (cause.inside != row.inside) cause.inside.reset();
  if (cause.what != row.what) cause.what.reset();
}

struct Gathered {
  std::size_t place = 0;
  Size held = 0;
  std::map<std::vector<Location>, Size> copies = {};  ///< By the chain of each call.
};

void settle(WhereRow& cause, const Gathered& group) {
  if (2 * group.held <= cause.amount)
    std::tie(cause.held_across, cause.held_at) = std::pair(std::nullopt, std::nullopt);
  Size copies = 0;
  for (const auto& [call, count] : group.copies) copies += count;
  const bool are_all_counted =
      std::ranges::none_of(group.copies, [](const auto& each) { return each.second == 0; });
  cause.copies =
      cause.inlined && are_all_counted && copies > 1 ? std::optional(copies) : std::nullopt;
}

}  // namespace

std::vector<WhereRow> gathered_by_cause(std::vector<WhereRow> rows, Size word,
                                        const VariableFinder& source) {
  drop_minor_variables(rows, word);
  const std::set<std::string> bodies = whole_bodies(rows, source);
  std::ranges::stable_sort(rows, std::greater{}, &WhereRow::amount);
  std::vector<WhereRow> causes;
  std::map<std::tuple<VariableKey, std::string, std::vector<Location>>, Gathered> gathered;
  for (WhereRow& row : rows) {
    if (row.kind != RowKind::values || row.at.empty()) {
      causes.push_back(std::move(row));
      continue;
    }
    std::size_t call = row.variable ? 0 : row.functions.size();
    while (call > 0 && bodies.contains(row.functions[call - 1])) --call;
    const std::string function = call > 0 ? row.functions[call - 1] : "";
    const bool is_statement = !row.variable && call == 0;
    const auto [entry, is_new] =
        gathered.try_emplace({{row.declared_at, row.variable},
                              function,
                              is_statement ? row.at : std::vector<Location>{}},
                             Gathered{causes.size()});
    Gathered& group = entry->second;
    if (is_new) causes.push_back(row);
    WhereRow& cause = causes[group.place];
    if (!is_new) join_into(cause, row);
    if (row.held_across == cause.held_across) group.held += row.amount;
    Size& copies = group.copies[{row.at.begin() + static_cast<std::ptrdiff_t>(call), row.at.end()}];
    copies = std::max(copies, row.copies.value_or(0));
    if (call > 0 && (!is_new || row.copies)) cause.inlined = function;
  }
  for (const auto& [key, group] : gathered) settle(causes[group.place], group);
  std::ranges::stable_sort(causes, std::greater{}, &WhereRow::amount);
  return causes;
}

}  // namespace cuda_budget
