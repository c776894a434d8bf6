#include "budget/bank_growth.hpp"

#include <algorithm>

#include "names/stable_names.hpp"

namespace cuda_budget {
namespace {

using SignedSize = std::int64_t;

struct BankContent {
  SignedSize symbols = 0;
  SignedSize bytes = 0;
  SignedSize tag_bytes = 0;
};

BankContent content_of(const SnapshotSymbols& symbols, Resource resource) {
  BankContent content;
  for (const Snapshot::Symbol* symbol : symbols) {
    if (symbol->resource != resource) continue;
    ++content.symbols;
    const Size bytes = std::min<Size>(symbol->bytes, Size{1} << 40U);
    (symbol->name == tag_objects ? content.tag_bytes : content.bytes) +=
        static_cast<SignedSize>(bytes);
  }
  return content;
}

}  // namespace

BankBaseline bank_baseline(const ModulePair& pair, Resource resource) {
  const Figure now = pair.after->figures[resource];
  if (pair.before == nullptr) {
    if (!now.value || pair.gained_in_moving[resource] == 0) return {now, {}};
    return {{*now.value - std::min(*now.value, pair.gained_in_moving[resource])},
            "this module is new. The growth is that of symbols which the baseline has elsewhere."};
  }
  const Figure then = pair.before->figures[resource];
  if (!then.value || !now.value) return {then, {}};

  const BankContent before = content_of(pair.symbols_before, resource);
  const BankContent after = content_of(pair.symbols_after, resource);
  const auto stored = static_cast<SignedSize>(*then.value);
  const SignedSize tags = after.tag_bytes - before.tag_bytes;
  const SignedSize moved = static_cast<SignedSize>(pair.moved_in[resource]) -
                           static_cast<SignedSize>(pair.moved_out[resource]);
  const SignedSize added = after.bytes - before.bytes - moved;
  // No built-in type is aligned to more than 16 bytes. A wider gap comes from alignas(), and
  // counts.
  constexpr SignedSize widest_gap = 15;
  const SignedSize unexplained =
      static_cast<SignedSize>(*now.value) - stored - tags - moved - added;
  const SignedSize most_gaps =
      std::min(static_cast<SignedSize>(pair.after->padding[resource]), after.symbols * widest_gap);
  const bool rearranged = tags != 0 || moved != 0;
  // Gaps that close make no room for growth, unless nothing but that growth has happened.
  const SignedSize gaps = rearranged
                              ? std::min(unexplained, most_gaps)
                              : std::clamp<SignedSize>(unexplained, 0, added > 0 ? 0 : most_gaps);
  Words parts;
  if (moved != 0) parts.push_back(formatted("{:+} for symbols that moved between modules", moved));
  if (tags != 0) parts.push_back(formatted("{:+} for the toolkit's tag objects", tags));
  if (gaps != 0) parts.push_back(formatted("{:+} for alignment", gaps));
  if (parts.empty()) return {then, {}};
  return {{static_cast<Size>(std::max<SignedSize>(stored + tags + moved + gaps, 0))},
          formatted("the baseline file has {}, which is taken with {}.",
                    counted(*then.value, "byte"), join(parts, ", "))};
}

}  // namespace cuda_budget
