#include "probe/debug_trial.hpp"

#include <algorithm>

#include "experiment/stored_size.hpp"
#include "size/savings.hpp"

namespace cuda_budget {

std::optional<SizeTrial> try_without_debug(const SizeLedger& ledger, ProbeRunner& probes) {
  std::map<const StoredUnit*, Variant> variants;
  for (const StoredUnit& unit : ledger.units) {
    if (is_built_for_debugging(unit) && unit.compile && unit.compile->invocation.is_cuda())
      variants[&unit].flags = toolchain_of(unit.compile->invocation).without_debug_info;
  }
  if (variants.empty()) return std::nullopt;
  const std::string notice =
      formatted("compiling {} {} in a temporary folder, to see what that saves",
                counted(variants.size(), "file"),
                terms_of(variants.begin()->first->code.compiler).without_debug_info);
  const std::map<const StoredUnit*, Size> sizes = stored_sizes(ledger, variants, probes, notice);
  Size all = 0;
  Size before = 0;
  Size after = 0;
  for (const StoredUnit& unit : ledger.units) {
    if (!is_built_for_debugging(unit)) continue;
    all += unit.code.bytes.size();
    if (const auto found = sizes.find(&unit); found != sizes.end()) {
      before += unit.code.bytes.size();
      after += found->second;
    } else if (unit.is_link_result) {
      return std::nullopt;
    }
  }
  if (before == 0) return std::nullopt;
  const double share =
      static_cast<double>(before - std::min(before, after)) / static_cast<double>(before);
  return SizeTrial{static_cast<Size>(share * static_cast<double>(all)),
                   before == all ? SavingBasis::compiled : SavingBasis::sampled};
}

}  // namespace cuda_budget
