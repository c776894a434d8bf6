#include "compare/size_diff.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "names/stable_names.hpp"
#include "os/files.hpp"

namespace cuda_budget {

std::optional<SizeSnapshot> size_snapshot_of(const std::optional<DeviceSize>& size) {
  if (!size) return std::nullopt;
  std::map<std::pair<SizeView, std::string>, Bytes> sums;
  for (const SizeRow& row : size->by_arch) sums[{SizeView::arch, row.name}] += row.bytes;
  for (const SizeRow& row : size->by_kernel)
    sums[{SizeView::kernel, without_version_tags(row.name)}] += row.bytes;
  for (const SizeRow& row : size->by_kind) sums[{SizeView::kind, row.name}] += row.bytes;
  for (const SizeRow& row : size->by_file) {
    const Path file = row.name;
    sums[{SizeView::file,
          (is_absolute_anywhere(file.string()) ? file.filename() : file).string()}] += row.bytes;
  }
  SizeSnapshot snapshot{size->total.stored, {}};
  for (const auto& [key, bytes] : sums) {
    snapshot.rows.push_back({key.first, key.second, bytes.stored, bytes.unpacked});
  }
  return snapshot;
}

std::optional<SizeDiff> compare_sizes(const std::optional<SizeSnapshot>& before,
                                      const std::optional<SizeSnapshot>& after) {
  if (!before || !after) return std::nullopt;
  std::map<std::pair<SizeView, std::string_view>, std::pair<const SizeEntry*, const SizeEntry*>>
      pairs;
  std::set<SizeView> views_before;
  std::set<SizeView> views_after;
  for (const SizeEntry& row : before->rows) {
    pairs[{row.view, row.name}].first = &row;
    views_before.insert(row.view);
  }
  for (const SizeEntry& row : after->rows) {
    pairs[{row.view, row.name}].second = &row;
    views_after.insert(row.view);
  }
  SizeDiff diff{before->stored, after->stored, {}};
  for (const auto& [key, pair] : pairs) {
    const auto [then, now] = pair;
    const SizeView view = key.first;
    if (!views_before.contains(view) || !views_after.contains(view)) continue;
    // A part's share of a compressed image moves with its neighbours, which is no change of its
    // own.
    const bool is_part = view == SizeView::kernel || view == SizeView::kind;
    if (then != nullptr && now != nullptr &&
        (then->stored == now->stored || (is_part && then->unpacked == now->unpacked))) {
      continue;
    }
    SizeChange& change = diff.rows.emplace_back(SizeChange{view, std::string(key.second), {}, {}});
    if (then != nullptr) change.before = then->stored;
    if (now != nullptr) change.after = now->stored;
  }
  std::ranges::stable_sort(diff.rows, std::greater{}, &SizeChange::growth);
  if (diff.before == diff.after && diff.rows.empty()) return std::nullopt;
  return diff;
}

Size stored_for(const SizeSnapshot& size, const std::vector<Arch>& filters) {
  if (filters.empty()) return size.stored;
  Size stored = 0;
  for (const SizeEntry& row : size.rows) {
    const auto arch = row.view == SizeView::arch ? Arch::parse(row.name) : std::nullopt;
    const auto selects = [&](const Arch& filter) { return arch && filter.selects(*arch); };
    if (std::ranges::any_of(filters, selects)) stored += row.stored;
  }
  return stored;
}

}  // namespace cuda_budget
