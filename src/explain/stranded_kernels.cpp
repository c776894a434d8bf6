#include "explain/stranded_kernels.hpp"

#include <algorithm>

#include "figures/launchability.hpp"
#include "names/names.hpp"
#include "stored/spelling.hpp"

namespace cuda_budget {
namespace {

constexpr std::size_t most_files = 8;

Table table_of(std::vector<StrandedKernels> units) {
  std::ranges::stable_sort(units, std::greater{},
                           [](const StrandedKernels& unit) { return unit.kernels.size(); });
  Table table{{{"file", Table::Kind::location}, {"has code for"}, {"kernels", Table::Kind::name}},
              {}};
  for (std::size_t i = 0; i < std::min(units.size(), most_files); ++i) {
    const StrandedKernels& unit = units[i];
    Words names;
    for (const std::string& name : unit.kernels) names.push_back(shortened(name));
    table.rows.push_back(
        {unit.origin.source ? to_text(unit.origin.source) : to_text(unit.origin.object),
         unit.carries.empty() ? "(not known)" : to_text(unit.carries),
         names.empty() ? "(hidden in its IR)" : list_some(names, 2)});
  }
  if (units.size() > most_files) {
    table.rows.push_back(
        {"", "", formatted("({})", counted(units.size() - most_files, "other file"))});
  }
  return table;
}

std::string advice_for(const std::vector<const Violation*>& violations) {
  Words numbers;
  Words libraries;
  for (const Violation* violation : violations) {
    add_once(numbers, std::to_string(violation->arch.value_or(Arch{}).number));
    for (const StrandedKernels& unit : violation->stranded) {
      if (unit.origin.library) add_once(libraries, *unit.origin.library);
    }
  }
  if (libraries.empty()) {
    return formatted("compile these files, and any device link of them, for sm_{} too.",
                     join(numbers, ", sm_"));
  }
  return formatted(
      "add {} to the CUDA_ARCHITECTURES of {}, and of any target that does their device link.",
      join(numbers, " and "), list_some(libraries, 3));
}

}  // namespace

void word_stranded_kernels(const std::vector<const Violation*>& violations, Finding& finding) {
  const Violation& lead = *violations.front();
  const bool all_named = std::ranges::none_of(
      lead.stranded, [](const StrandedKernels& unit) { return unit.kernels.empty(); });
  finding.headline =
      formatted("{} cannot launch on {}",
                all_named ? counted(static_cast<Size>(lead.used.value_or(0)), "kernel")
                          : "the kernels of " + counted(lead.stranded.size(), "file"),
                join(finding.archs, ", "));
  finding.summary =
      "a GPU runs machine code of its own generation that is not newer than itself, or PTX that is "
      "not newer";
  if (std::ranges::any_of(
          violations, [](const Violation* one) { return is_tegra(one->arch.value_or(Arch{})); })) {
    finding.summary +=
        "\na Tegra GPU is the exception: before CUDA 13.2, it runs only machine code that was "
        "built for itself";
  }
  finding.table = table_of(lead.stranded);
  finding.notes.push_back({{}, advice_for(violations)});
}

}  // namespace cuda_budget
