// `cuda-budget size`: where the bytes of device code go.
#include <algorithm>

#include "cli/commands.hpp"
#include "cli/narrowing.hpp"
#include "cli/output.hpp"
#include "compiler/runner.hpp"
#include "probe/debug_trial.hpp"
#include "size/savings.hpp"
#include "size/views.hpp"
#include "support/error.hpp"

namespace cuda_budget {
namespace {

/// `90` and `sm_90` choose all the code for that GPU. `compute_90` chooses only its PTX, and
/// `lto_90` only its LTO IR.
bool chooses(const std::string& word, const FatbinEntry& entry) {
  if (word.starts_with("compute_") && entry.code != Code::ptx) return false;
  if (word.starts_with("lto_") && entry.code != Code::lto) return false;
  if (word.starts_with("tile_") && entry.code != Code::tile) return false;
  return Arch::parse(word).value_or(Arch{}).selects(entry.arch);
}

SizeFilter size_filter_of(const Request& request) {
  const Rule rule = filter_of(request);
  SizeFilter filter;
  if (!request.archs.empty()) {
    filter.covers_image = [words = request.archs](const FatbinEntry& entry) {
      return std::ranges::any_of(words,
                                 [&](const std::string& word) { return chooses(word, entry); });
    };
  }
  if (!request.kernels.empty()) {
    filter.covers_kernel = [rule](std::string_view name) { return rule.covers_kernel(name); };
  }
  return filter;
}

bool is_narrowed(const Request& request) {
  return !request.archs.empty() || !request.kernels.empty();
}

DeviceSize size_with_savings(const Request& request, const SizeLedger& ledger,
                             const SizeFilter& filter) {
  DeviceSize size = size_of(ledger, filter);
  if (is_narrowed(request)) {
    if (size.total.stored == 0 && !ledger.units.empty()) {
      Words wanted = request.archs;
      wanted.insert(wanted.end(), request.kernels.begin(), request.kernels.end());
      fail("no device code in {} matches \"{}\"", join(request.inputs.paths, ", "),
           join(wanted, "\" and \""));
    }
    return size;
  }
  ScratchRunner probes(probe_settings_for(request.inputs));
  size.savings = find_savings(
      ledger, request.exact_savings ? TrialAllowance::unlimited() : TrialAllowance::quick(),
      try_without_debug(ledger, probes));
  return size;
}

void add_packed_size(const SizeInput& input, const SizeLedger& ledger, DeviceSize& size) {
  std::vector<std::string_view> pieces;
  for (const StoredUnit& unit : ledger.units) pieces.push_back(unit.code.bytes);
  size.package_bytes = input.package_bytes;
  size.packed_bytes = std::min(packed_size_of(pieces, input.packing), input.package_bytes);
}

}  // namespace

int run_size(Request request) {
  const SizeFilter filter = size_filter_of(request);
  request.inputs.measuring.size_detail = SizeDetail::full;
  ScratchRunner unpacking(probe_settings_for(request.inputs));
  const SizeInput input = read_size_inputs(request.inputs, unpacking);
  Report report;
  report.target = input.name;
  if (input.ledger) {
    report.size = size_with_savings(request, *input.ledger, filter);
    if (input.package_bytes > 0 && !is_narrowed(request))
      add_packed_size(input, *input.ledger, *report.size);
  } else if (!input.saved) {
    fail("{} holds no sizes. Give the binary or the build folder that it was made from",
         join(request.inputs.paths, ", "));
  } else if (is_narrowed(request)) {
    fail("the sizes of a saved report cannot be narrowed. Give the binary or the build folder");
  } else {
    report.size = input.saved;
  }
  const Section nothing{
      formatted("No device code seen in {}.", join(request.inputs.paths, ", ")), {}, {}, {}};
  write_sections(request, report,
                 report.size->total.stored == 0 ? Sections{nothing}
                                                : size_sections(report.target, *report.size,
                                                                request.view, request.size_style));
  return exit_ok;
}

}  // namespace cuda_budget
