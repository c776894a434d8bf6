#include "compare/sections.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "names/names.hpp"
#include "names/stable_names.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

bool is_row_of(const SizeEntry& row, const std::vector<Arch>& archs) {
  return row.view == SizeView::arch && is_among(Arch::parse(row.name), archs);
}

/// Returns the names of its kernels, symbols and files.
std::set<std::string> landmarks_of(const Snapshot& snapshot) {
  std::set<std::string> names;
  for (const Snapshot::Kernel& kernel : snapshot.kernels)
    names.insert({without_template_arguments(stable_symbol_name(kernel.name)), kernel.source.file});
  for (const Snapshot::Symbol& symbol : snapshot.symbols)
    names.insert({symbol.name, symbol.source.file});
  // Any program may have these.
  for (const std::string_view name : {std::string_view(), tag_objects, string_literal})
    names.erase(std::string(name));
  return names;
}

}  // namespace

std::vector<Arch> archs_not_built(const Snapshot& baseline, const Snapshot& today) {
  std::set<Arch> archs;
  for (const Snapshot::Module& module : baseline.modules) archs.insert(module.arch);
  for (const Snapshot::Module& module : today.modules) archs.erase(module.arch);
  return {archs.begin(), archs.end()};
}

Snapshot without_sections(Snapshot baseline, const std::vector<Arch>& archs) {
  const auto is_gone = [&](const auto& entry) { return is_among(entry.arch, archs); };
  std::erase_if(baseline.modules, is_gone);
  std::erase_if(baseline.symbols, is_gone);
  std::erase_if(baseline.kernels, is_gone);
  if (!baseline.size) return baseline;
  SizeSnapshot& size = *baseline.size;
  std::map<SizeView, Size> sums;
  for (const SizeEntry& row : size.rows) {
    if (is_row_of(row, archs)) size.stored -= std::min(size.stored, row.stored);
    sums[row.view] += row.stored;
  }
  // The other views are of the build that was accepted last, which may have had other
  // architectures.
  std::erase_if(size.rows, [&](const SizeEntry& row) {
    return row.view == SizeView::arch ? is_row_of(row, archs) : sums[row.view] != size.stored;
  });
  return baseline;
}

Snapshot with_sections(Snapshot today, const Snapshot& baseline, const std::vector<Arch>& archs) {
  const auto is_kept = [&](const auto& entry) { return is_among(entry.arch, archs); };
  std::ranges::copy_if(baseline.modules, std::back_inserter(today.modules), is_kept);
  std::ranges::copy_if(baseline.symbols, std::back_inserter(today.symbols), is_kept);
  std::ranges::copy_if(baseline.kernels, std::back_inserter(today.kernels), is_kept);
  if (!today.size || !baseline.size) return today;
  for (const SizeEntry& row : baseline.size->rows) {
    if (!is_row_of(row, archs)) continue;
    today.size->rows.push_back(row);
    today.size->stored += row.stored;
  }
  std::ranges::sort(today.size->rows, {},
                    [](const SizeEntry& row) { return std::tie(row.view, row.name); });
  return today;
}

bool are_unrelated(const Snapshot& baseline, const Snapshot& today) {
  const std::set<std::string> before = landmarks_of(baseline);
  const std::set<std::string> now = landmarks_of(today);
  return !before.empty() && !now.empty() &&
         std::ranges::none_of(now, [&](const std::string& name) { return before.contains(name); });
}

}  // namespace cuda_budget
