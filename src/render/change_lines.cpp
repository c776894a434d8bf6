#include "render/change_lines.hpp"

#include <algorithm>
#include <set>

#include "compare/diff.hpp"
#include "explain/changes.hpp"
#include "names/names.hpp"

namespace cuda_budget {

std::string change_lines(const Report& report) {
  if (!report.latest) return {};
  struct Entry {
    const KernelChange* kernel;
    const FigureChange* figure;
    /// Nearly every edit changes the size of the code, so any other figure goes before it.
    std::pair<bool, double> weight;
  };
  std::vector<Entry> entries;
  for (const KernelChange& kernel : report.latest->kernels) {
    for (const FigureChange& figure : kernel.figures) {
      if (kernel.change != Change::changed || figure.before == Figure{} || figure.after == Figure{})
        continue;
      const auto amount = [](const Figure& side) {
        return static_cast<double>(side.value.value_or(hardware::stack));
      };
      const double growth =
          relative_growth(figure.resource, amount(figure.before), amount(figure.after));
      entries.push_back({&kernel, &figure, {figure.resource != Resource::code, std::abs(growth)}});
    }
  }
  std::ranges::stable_sort(entries, std::greater{}, &Entry::weight);
  Words worse;
  Words better;
  std::set<std::string_view> told;
  for (const Entry& entry : entries) {
    if (!told.insert(entry.kernel->name).second) continue;
    (is_regression(*entry.figure) ? worse : better)
        .push_back(formatted("{} ({})", shortened(entry.kernel->name), describe(*entry.figure)));
  }
  const auto line = [&](const char* verdict, const Words& kernels) {
    return kernels.empty() ? ""
                           : printable(formatted("cuda-budget: {}: {}: {}", report.target, verdict,
                                                 list_some(kernels, 2))) +
                                 "\n";
  };
  return line("grown", worse) + line("improved", better);
}

}  // namespace cuda_budget
