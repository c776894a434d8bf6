#include "render/kernel_rows.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "names/short_names.hpp"
#include "names/stable_names.hpp"
#include "support/parallel.hpp"

namespace cuda_budget {
namespace {

/// Larger is worse. Unbounded is worst, and not measured comes last.
double weight_of(const Kernel& kernel, const ResourceInfo& column) {
  const Figure figure = figure_of(kernel, column.id);
  if (!figure.value) return figure.unbounded ? 1e18 : -1e18;
  return static_cast<double>(*figure.value) * (column.at_least ? -1 : 1);
}

/// Hands out kernels, the heaviest first. A screen needs few, so the rest are never put in order.
class HeaviestFirst {
 public:
  HeaviestFirst(const std::vector<PlacedKernel>& kernels, const std::string& sort) {
    const auto table = resources();
    const auto column = std::ranges::find(table, sort, &ResourceInfo::sort_key);
    const bool by_occupancy = sort == "occupancy";
    const auto weigh = [&](const Kernel& kernel) {
      if (by_occupancy) return kernel.occupancy ? -kernel.occupancy->percent : -1e18;
      return column == table.end() ? 0 : weight_of(kernel, *column);
    };
    for (const PlacedKernel& one : kernels) waiting_[weigh(*one.kernel)].push_back(&one);
  }

  /// Returns null after the last.
  const PlacedKernel* next() {
    if (taken_ == equals_.size()) {
      if (waiting_.empty()) return nullptr;
      equals_ = std::move(waiting_.extract(waiting_.begin()).mapped());
      taken_ = 0;
      std::ranges::stable_sort(equals_, {}, [](const PlacedKernel* one) {
        return std::tie(one->kernel->name, one->module->arch, one->kernel->mangled);
      });
    }
    return equals_[taken_++];
  }

 private:
  std::map<double, std::vector<const PlacedKernel*>, std::greater<>> waiting_;
  std::vector<const PlacedKernel*> equals_;
  std::size_t taken_ = 0;
};

std::string_view plain_name(const Kernel& kernel) {
  return std::string_view(kernel.name).substr(0, kernel.name.find('<'));
}

/// Tells which kernels may share a row. It remembers families, since finding one takes time.
class RowKeys {
 public:
  explicit RowKeys(Folding folding) : folding_(folding) {}

  const std::string& family(const Kernel& kernel) {
    const auto [family, is_new] = families_.try_emplace(kernel.name);
    // A kernel that runs a lambda stands for itself. Of an outline, only the mangled name tells.
    const auto hides_lambda = [&] {
      return is_outline(kernel.name) && contains(kernel.mangled, "EUl");
    };
    if (is_new)
      family->second =
          folding_ == Folding::templates && !hides_lambda() ? family_of(kernel.name) : kernel.name;
    return family->second;
  }

  std::string key(const Kernel& kernel) {
    const std::string& shared = family(kernel);
    return shared == kernel.name ? shared + kernel.signature : shared;
  }

 private:
  Folding folding_;
  std::unordered_map<std::string_view, std::string> families_;
};

using RowPlaces = std::map<std::string, std::size_t>;

/// Adds each kernel to the row that it folds into, if there is one. A large library has tens of
/// thousands, so all cores look.
void fold_into(std::vector<KernelRow>& rows, const RowPlaces& places,
               const std::vector<PlacedKernel>& kernels, Folding folding) {
  constexpr std::size_t batch = 4096;
  std::set<std::string_view> templates;
  for (const KernelRow& row : rows) templates.insert(plain_name(*row.kernels.front().kernel));
  std::vector<RowPlaces::const_iterator> found(kernels.size(), places.end());
  for_each_index((kernels.size() + batch - 1) / batch, [&](std::size_t turn) {
    RowKeys keys(folding);
    for (std::size_t i = turn * batch; i < std::min(kernels.size(), (turn + 1) * batch); ++i) {
      const Kernel& kernel = *kernels[i].kernel;
      if (templates.contains(plain_name(kernel))) found[i] = places.find(keys.key(kernel));
    }
  });
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    if (found[i] != places.end()) rows[found[i]->second].kernels.push_back(kernels[i]);
  }
}

void add_whole_names(std::vector<KernelRow>& rows, const View& view) {
  std::vector<const Kernel*> named;
  for (const KernelRow& row : rows) {
    if (row.names == 1) named.push_back(row.kernels.front().kernel);
  }
  const auto names =
      view.whole_names_of ? view.whole_names_of(named) : std::map<std::string, std::string>{};
  for (KernelRow& row : rows) {
    const Kernel& first = *row.kernels.front().kernel;
    const auto name = names.find(first.mangled);
    row.whole_name = name != names.end() ? name->second : first.whole_name;
  }
}

}  // namespace

std::vector<KernelRow> kernel_rows(const std::vector<PlacedKernel>& kernels, const View& view,
                                   Folding folding) {
  HeaviestFirst queue(kernels, view.sort);
  // While the rows can show a fair share of the kernels, each is better seen by itself.
  const bool folds = kernels.size() > view.top * (folding == Folding::templates ? 3 : 1);
  std::vector<KernelRow> rows;
  RowPlaces places;
  RowKeys keys(folding);
  std::vector<bool> is_placed(kernels.size());
  while (rows.size() < view.top) {
    const PlacedKernel* next = queue.next();
    if (next == nullptr) break;
    const PlacedKernel& one = *next;
    is_placed[static_cast<std::size_t>(&one - kernels.data())] = true;
    const auto [place, is_new] = places.try_emplace(keys.key(*one.kernel), rows.size());
    if (is_new || !folds) {
      rows.push_back({keys.family(*one.kernel), {one}});
    } else {
      rows[place->second].kernels.push_back(one);
    }
  }
  std::vector<PlacedKernel> rest;
  for (std::size_t i = 0; folds && i < kernels.size(); ++i) {
    if (!is_placed[i]) rest.push_back(kernels[i]);
  }
  fold_into(rows, places, rest, folding);
  for_each_index(rows.size(), [&](std::size_t i) {
    std::unordered_set<std::string_view> names;
    for (const PlacedKernel& one : rows[i].kernels) names.insert(one.kernel->name);
    rows[i].names = names.size();
  });
  add_whole_names(rows, view);
  return rows;
}

}  // namespace cuda_budget
