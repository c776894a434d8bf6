#include "lines/where_rows.hpp"

#include <algorithm>

#include "names/names.hpp"

namespace cuda_budget {
namespace {

constexpr std::string_view other_lines = "other lines";

void sort_rows(std::vector<WhereRow>& rows) {
  std::ranges::stable_sort(rows, std::greater{}, [](const WhereRow& row) {
    return std::pair(row.amount, !row.at.empty());
  });
}

}  // namespace

std::size_t leading_frame(const SourceChain& chain, const OwnerOf& owner_of) {
  const auto frame = std::ranges::min_element(
      chain, {}, [&](const SourceFrame& candidate) { return owner_of(candidate.at.file); });
  return static_cast<std::size_t>(frame - chain.begin());
}

SourceChain called_from(SourceChain inner, std::string_view mangled, const SourceChain& call) {
  if (!inner.empty()) inner.back().function = readable(mangled).name;
  inner.insert(inner.end(), call.begin(), call.end());
  return inner;
}

void set_variable(WhereRow& row, const std::optional<NamedVariable>& variable) {
  if (!variable) return;
  row.variable = variable->name;
  row.extents = variable->extents;
  row.declared_at = variable->declared_at;
  row.is_scalar = variable->is_scalar;
}

void RowTally::add(WhereRow row, const SourceChain& chain) {
  if (row.amount == 0) return;
  total_ += row.amount;
  const std::size_t lead = leading_frame(chain, owner_of_);
  for (std::size_t i = lead; i < chain.size(); ++i) {
    row.at.push_back(chain[i].at);
    row.functions.push_back(chain[i].function);
  }
  if (std::ranges::all_of(row.functions, &std::string::empty)) row.functions.clear();
  if (lead > 0 && !chain[lead - 1].function.empty()) {
    row.inside = without_template_arguments(chain[lead - 1].function);
  }
  if (row.at.empty() && !row.what) {
    const Size amount = row.amount;
    row = {};
    std::tie(row.amount, row.kind, row.what) =
        std::tuple(amount, RowKind::rest, "code with no line");
  }
  const auto [place, is_new] =
      rows_.try_emplace({row.at, row.kind, row.what, row.declared_at, row.variable, row.role}, row);
  if (is_new) return;
  // What a row says must hold for all of its amount.
  WhereRow& joined = place->second;
  joined.amount += row.amount;
  if (joined.inside != row.inside) joined.inside.reset();
  joined.unrolled |= row.unrolled;
  joined.copies = std::max(joined.copies, row.copies);
}

void RowTally::add_rest(Size amount, const std::string& what, RowKind kind) {
  WhereRow row;
  row.amount = amount;
  row.kind = kind;
  row.what = what;
  add(std::move(row), {});
}

std::vector<WhereRow> RowTally::rows() const {
  std::vector<WhereRow> rows;
  for (const auto& [key, row] : rows_) rows.push_back(row);
  sort_rows(rows);
  return rows;
}

std::vector<WhereRow> largest_rows(const std::vector<WhereRow>& rows, std::size_t most) {
  std::vector<WhereRow> kept;
  WhereRow others;
  others.kind = RowKind::rest;
  others.what = other_lines;
  std::size_t lines = 0;
  for (const WhereRow& row : rows) {
    if (row.what == other_lines || (!row.at.empty() && ++lines > most)) {
      others.amount += row.amount;
    } else {
      kept.push_back(row);
    }
  }
  if (others.amount > 0) kept.push_back(std::move(others));
  sort_rows(kept);
  return kept;
}

void add_amounts_before(std::vector<WhereRow>& rows, const std::vector<WhereRow>& earlier) {
  const auto key_of = [](const WhereRow& row) {
    const auto& name = row.variable ? row.variable : row.inlined;
    return std::tuple(name, row.role, name ? std::nullopt : row.text,
                      name ? std::nullopt : row.what);
  };
  for (WhereRow& row : rows) {
    const auto key = key_of(row);
    if (row.what == other_lines || std::ranges::count(rows, key, key_of) > 1) continue;
    // A line that no longer reads the same may still be one of the earlier rows.
    if (std::get<0>(key) || earlier.empty()) row.before = 0;
    for (const WhereRow& then : earlier) {
      if (key_of(then) == key) row.before = row.before.value_or(0) + then.amount;
    }
  }
}

std::map<Size, std::vector<WhereRow>, std::greater<>> rows_by_role(
    const std::vector<WhereRow>& rows) {
  std::map<Size, std::vector<WhereRow>, std::greater<>> parts;
  for (const WhereRow& row : rows) parts[row.role].push_back(row);
  return parts;
}

}  // namespace cuda_budget
